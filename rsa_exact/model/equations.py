"""Each level's equation, with only the parts that this model uses, and what it says in words."""

from __future__ import annotations

from rsa_exact.algebra.nodes import Parameter
from rsa_exact.cells import Cells
from rsa_exact.model.levels import Level, ListenerLevel, SpeakerLevel
from rsa_exact.render.document import EQUALS, Document, Math
from rsa_exact.render.forms import closed_forms

_TIMES = Math(" * ", r"\cdot")
_ZEROS = "Rows of weight 0 are left out."


def listener(level: ListenerLevel, depth: int) -> Document:
    title = "the literal listener" if depth == 0 else "a pragmatic listener"
    document = Document().heading(f"{level.name}, {title}")
    if level.custom:
        return _custom(document, level)
    inferred, given = ["w", *["l"] * bool(level.inferred)], ["u", *["l"] * bool(level.given)]
    situation = ", ".join(["w", *["l"] * bool(level.inferred or level.given)])
    said = "v" if level.is_noisy else "u"
    if depth:
        likelihood = _agent(f"S{depth}", said, situation)
        words = f"He weighs each possibility by its prior, and by how likely S{depth} is to say this there."
    else:
        likelihood = Math(f"meaning({said}, {situation})", rf"\mathrm{{meaning}}({said}, {situation})")
        words = "He weighs each world by its prior, and by whether the utterance is true there."
    factors = [_plain(f"P({', '.join(inferred)})"), _TIMES, likelihood]
    if level.is_noisy:
        prior = "" if depth else "P(v) "
        factors.insert(
            2, Math(f"sum over v of {prior}channel(u | v) * ", rf"\sum_v {prior}\mathrm{{channel}}(u \mid v)")
        )
    document.paragraph(f"{words} {_legend(level, level.inferred + level.given)} {_ZEROS}")
    return document.equation(_agent(level.name, ", ".join(inferred), ", ".join(given)), *_normalised(factors))


def speaker(level: SpeakerLevel, depth: int) -> Document:
    document = Document().heading(f"{level.name}, a speaker")
    if level.custom:
        return _custom(document, level)
    situation, heard = ", ".join(["w", *["l"] * bool(level.given)]), "u, l" if level.listener.given else "u"
    understood = _agent(level.listener.name, f"qud({situation})" if level.qud else "w", heard)
    alpha = Math("alpha", r"\alpha")
    exponent = (
        Math("(alpha * informativity)", r"\alpha \cdot \mathrm{informativity}")
        if level.informativity
        else alpha
    )
    factors = [_plain("P(u)")]
    if level.belief or level.is_noisy:
        text, latex = f"E[log {understood.text}]", rf"\mathrm{{E}}[\log {understood.latex}]"
        factors += [_TIMES, Math(f"exp({exponent.text} * {text})", rf"e^{{{exponent.latex} \cdot {latex}}}")]
    elif level.informs:
        factors += [
            _TIMES,
            Math(f"{understood.text}**{exponent.text}", f"{understood.latex}^{{{exponent.latex}}}"),
        ]
    for part, sign, name in ((level.utility, "", "utility"), (level.cost, "-", "cost")):
        if part:
            factors += [
                _TIMES,
                Math(f"exp({sign}alpha * {name}(u))", rf"e^{{{sign}\alpha \, \mathrm{{{name}}}(u)}}"),
            ]
    if level.weight:
        factors += [_TIMES, Math("weight(u)", r"\mathrm{weight}(u)")]
    aim = "her answer to the question under discussion" if level.qud else "her world"
    words = f"She prefers the utterances that best lead {level.listener.name} to {aim}."
    if level.belief or level.is_noisy:
        words += " E averages over what she believes and over what may be heard."
    if level.alpha is None:
        words += " She maximises: alpha is infinite, and the best utterances share by their prior."
    document.paragraph(f"{words} {_legend(level, level.known)} {_ZEROS}")
    document.equation(_agent(level.name, "u", situation), *_normalised(factors))
    if level.alpha is not None and not (isinstance(level.alpha, Parameter) and level.alpha.name == "alpha"):
        (form,), terms = closed_forms([level.alpha], level.priors.reader.context)
        if form and not terms:
            document.equation(alpha, EQUALS, Math.of(form))
    return document


def reading(cells: Cells) -> str:
    if cells.variables:
        return f"Add up the rows above that agree on {' and '.join(cells.variables)}."
    return "Add up the rows above that the query picks out, and combine them as it says."


def _custom(document: Document, level: Level) -> Document:
    return document.paragraph(f"The model defines {level.name} by a function of its own. {_ZEROS}")


def _legend(level: Level, latents: tuple[str, ...]) -> str:
    world = f"Here w is {', '.join(level.priors.world)}"
    return f"{world}, and l is {', '.join(latents)}." if latents else f"{world}."


def _agent(name: str, outcome: str, given: str) -> Math:
    shown = outcome.replace("qud", r"\mathrm{qud}")
    return Math(f"{name}({outcome} | {given})", rf"{name[0]}_{{{name[1:]}}}({shown} \mid {given})")


def _plain(text: str) -> Math:
    return Math(text, text)


def _normalised(factors: list[Math]) -> list[Math]:
    return [EQUALS, *factors, Math(" / normaliser", r"\,/\, \mathrm{normaliser}")]
