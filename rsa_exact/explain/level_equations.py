"""Each level's equation, with only the parts that this model uses, and what it says in words."""

from __future__ import annotations

from collections.abc import Sequence

from rsa_exact.algebra.nodes import parameter
from rsa_exact.model.levels import Level, ListenerLevel, SpeakerLevel, SpeakerPart
from rsa_exact.model.priors import Prior
from rsa_exact.model.semantics import Semantics
from rsa_exact.render import formula
from rsa_exact.render.closed_forms import closed_forms
from rsa_exact.render.document import EQUALS, Document, Math

_ALPHA = Math("alpha", r"\alpha")
_TIMES = Math(" * ", r" \cdot ")
_NORMALISED = Math(" / normaliser", r" \,/\, \mathrm{normaliser}")


def literal_listener(semantics: Semantics) -> Document:
    level = semantics.level
    said, inferred = "v" if level.channel.is_noisy else "u", ["w", *level.inferred]
    latents = [name for name in level.priors.latents if name in semantics.meaning.names]
    likelihood = [_call("meaning", [said, "w", *latents])]
    if level.channel.is_noisy:
        likelihood.insert(0, _call("P", [said]))
    words = ["He weighs each world by its prior, and by how well the utterance fits it."]
    if unused := [name for name in level.given if name not in semantics.relevant]:
        words.append(f"For him, nothing depends on {listed(unused)}.")
    prior = _call("P0" if level.own_priors else "P", inferred, semantics.prior_latents)
    return _listener(level, words, _call(level.name, inferred, ["u", *semantics.relevant]), prior, likelihood)


def pragmatic_listener(level: ListenerLevel, speaker: SpeakerLevel) -> Document:
    said, inferred = "v" if level.channel.is_noisy else "u", ["w", *level.inferred]
    words = [
        f"He weighs each possibility by its prior, and by how likely {speaker.name} is to say this there."
    ]
    prior = _call("P", [name for name in inferred if name not in level.chosen], level.given)
    likelihood = _call(speaker.name, [said, *speaker.chooses], ["w", *speaker.given])
    return _listener(level, words, _call(level.name, inferred, ["u", *level.given]), prior, [likelihood])


def speaker(level: SpeakerLevel, priors: Sequence[Prior], relevant: Sequence[str]) -> Document:
    """`priors` are those of her choice that are not uniform; `relevant` latents matter to her listener."""
    factors = [_call("P", _short(level, prior.names), _short(level, prior.parents)) for prior in priors]
    if level.weight:
        factors.append(_part("weight", level.weight, level))
    if level.informs:
        factors.append(_informing(level, relevant))
    if level.utility:
        factors.append(_exp(_product([_ALPHA, _part("utility", level.utility, level)])))
    if level.cost:
        factors.append(_exp(_product([_ALPHA, _part("cost", level.cost, level)]), "-"))
    document = Document().heading(f"{level.name}, a speaker").paragraph(_speaker_words(level))
    choice = _call(level.name, ["u", *level.chooses], ["w", *level.given])
    document.equation(choice, EQUALS, _product(factors or [Math("1", "1")]), _NORMALISED)
    if level.alpha is not None and level.alpha is not parameter("alpha"):
        (form,), terms = closed_forms([level.alpha], level.priors.reader.context)
        if form and not terms:
            document.equation("where her ", _ALPHA, EQUALS, Math.of(form))
    return document


def custom(level: Level) -> Document:
    title = f"{level.name}, a {'speaker' if isinstance(level, SpeakerLevel) else 'listener'}"
    return Document().heading(title).paragraph(f"The model defines {level.name} by a function of its own.")


def understood_title(level: SpeakerLevel) -> str:
    """The heading of the column of L(qud | u)."""
    title = f"{level.listener.name}(qud)" if level.qud else level.listener.name
    return f"exp(E[log {title}])" if level.belief or level.channel.is_noisy else title


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _listener(
    level: ListenerLevel, words: list[str], belief: Math, prior: Math, likelihood: list[Math]
) -> Document:
    if level.own_priors:
        words.append("His prior is his own.")
    if level.channel.is_noisy:
        words.append("He hears u, and sums over each utterance v that may have been said.")
        noise = _call("channel", ["u"], ["v"])
        likelihood = [Math(f"sum over v of {noise.text}", rf"\sum_v {noise.latex}"), *likelihood]
    if level.depth == 0:
        words.append(f"Here w is {listed(level.priors.world)}, and rows of weight 0 are left out.")
    title = f"{level.name}, {'a pragmatic' if level.depth else 'the literal'} listener"
    document = Document().heading(title).paragraph(" ".join(words))
    return document.equation(belief, EQUALS, _product([prior, *likelihood]), _NORMALISED)


def _speaker_words(level: SpeakerLevel) -> str:
    listener = level.listener
    aim = "her answer to the question under discussion" if level.qud else "her world"
    words = [f"She prefers the utterances that best lead {listener.name} to {aim}."] if level.informs else []
    if level.informs and level.qud:
        words.append("That answer has the probability of all the worlds that share it.")
    if level.informs and listener.inferred:
        words.append(f"His probability of a world is summed over {listed(listener.inferred)}.")
    if level.belief:
        words.append("She is unsure of the world, so E averages over each world s by her belief.")
    if level.channel.is_noisy:
        words.append("She may be misheard, so E averages over each utterance v that he may hear.")
    if level.chooses:
        words.append(f"She chooses {listed(level.chooses)} along with the utterance.")
    parts = {"utility": level.utility, "cost": level.cost, "weight": level.weight}
    if names := [name for name, part in parts.items() if part]:
        words.append(f"She {'also ' * level.informs}heeds the {listed(names)} of each choice.")
    if level.alpha is None:
        words.append(
            "She maximises: alpha is infinite, so all but her best choices score 0, and those share."
        )
    return " ".join(words)


def _informing(level: SpeakerLevel, relevant: Sequence[str]) -> Math:
    world = "s" if level.belief else "w"
    aim = _name(world)
    if level.qud:
        aim = _call("qud", [world, *(name for name in level.known if name in level.qud.names)])
    understood = _call(level.listener.name, [aim], ["v" if level.channel.is_noisy else "u", *relevant])
    exponent = _ALPHA
    if level.informativity:
        exponent = _product([_ALPHA, _part("informativity", level.informativity, level)])
    if level.belief or level.channel.is_noisy:
        mean = Math(f"E[log {understood.text}]", rf"\mathrm{{E}}[\log {understood.latex}]")
        return _exp(_product([exponent, mean]))
    raised = f"({exponent.text})" if level.informativity else exponent.text
    return Math(f"{understood.text}**{raised}", f"{understood.latex}^{{{exponent.latex}}}")


def _part(name: str, part: SpeakerPart, level: SpeakerLevel) -> Math:
    """The part as a function of what it depends on. What the listener believes depends on u."""
    names = {*part.variables, *["utterance"] * part.hears}
    names.update(level.priors.world if "understood" in part.names else ())
    return _call(name, _short(level, [n for n in ("utterance", *level.priors.variables) if n in names]))


def _short(level: Level, names: Sequence[str]) -> list[str]:
    letters = {"utterance": "u", **dict.fromkeys(level.priors.world, "w")}
    return list(dict.fromkeys(letters.get(name, name) for name in names))


def _call(function: str, arguments: Sequence[str | Math], given: Sequence[str] = ()) -> Math:
    """function(arguments | given)."""
    head = Math(function, rf"\mathrm{{{function}}}") if function.islower() else _name(function)
    if not arguments:
        return head
    sides = [_joined(side, Math(", ", ", ")) for side in (arguments, given) if side]
    inside = _joined(sides, Math(" | ", r" \mid "))
    return Math(f"{head.text}({inside.text})", f"{head.latex}({inside.latex})")


def _exp(exponent: Math, sign: str = "") -> Math:
    return Math(f"exp({sign}{exponent.text})", rf"\exp({sign}{exponent.latex})")


def _product(factors: Sequence[Math]) -> Math:
    return _joined(factors, _TIMES)


def _joined(parts: Sequence[str | Math], between: Math) -> Math:
    written = [_name(part) if isinstance(part, str) else part for part in parts]
    return Math(between.text.join(m.text for m in written), between.latex.join(m.latex for m in written))


def _name(name: str) -> Math:
    return Math.of(formula.name(name))
