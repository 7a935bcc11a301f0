"""Random models, with every general part, against RSA by the book."""

import inspect
import itertools
import math
import random
from fractions import Fraction
from types import SimpleNamespace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rsa_exact import ImpossibleError, Listener, Model, RSAError, Speaker, symbol
from rsa_exact.distributions.context import EdgeError
from tests.model.plain_rsa import WORLD, Plain, SilenceError, frozen, mp, real

SEEDS = st.integers(0, 10**9)
PARTS = ["sum", "choose", "carry", "own prior", "belief", "utility", "informativity", "weight"]
PARTS += ["own alpha", "maximise", "own cost", "own qud", "own utterances", "channel", "uninformative"]
HALF = Fraction(1, 2)


class Table:
    """A random function of some variables, which gives the same result each time."""

    def __init__(self, chance, names, draw):
        self.names, self.draw, self.seed = list(names), draw, chance.random()
        self.results = {}

    def __call__(self, variables):
        key = f"{self.seed}{[variables[name] for name in self.names]}"
        if key not in self.results:
            self.results[key] = self.draw(random.Random(key))
        return self.results[key]


def as_function(table):
    """The same as users write it, with the variables as its parameters."""

    def function(*values):
        return table(dict(zip(table.names, values)))

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    function.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in table.names])
    return function


def as_prior(table):
    return as_function(table) if table.names else table({})


def draw_story(seed, parts=(), depth=2, rational=False):
    chance = random.Random(seed)

    def some(names, rate=0.5):
        return [name for name in names if chance.random() < rate]

    def has(part):
        return part in parts and chance.random() < 0.7

    def prior(outcomes, parents=()):
        def draw(r):
            weights = {outcome: r.choice([0, 1, 1, 2, 3, HALF, 5, 7]) for outcome in outcomes}
            return weights | {r.choice(outcomes): r.randint(1, 4)}

        return Table(chance, parents, draw)

    def numbers(names, *choices):
        return Table(chance, names, lambda r: r.choice(choices))

    latents = ["k", "m"] if {"sum", "choose", "carry"} & set(parts) else some("km")
    values = {"a": [0, 1, 2][: chance.randint(2, 3)], "b": [0, 1][: chance.randint(1, 2)], "k": ["x", "y"]}
    values |= {"m": [1, 2], "utterance": ["u", "v", "w"][: chance.randint(2, 3)]}
    worlds, said = [(a, b) for a in values["a"] for b in values["b"]], values["utterance"]
    priors = {"a": prior(values["a"]), "b": prior(values["b"], some("a"))}
    priors |= {name: prior(values[name], some("a") if name == "k" else []) for name in latents}
    degrees = chance.choice([(True, True, True, False), (0, 1, 1, HALF, Fraction(9, 10), 3)])
    story = SimpleNamespace(values=values, latents=latents, priors=priors, levels={}, cost=None, qud=None)
    story.meaning = numbers(["utterance", "a", *some(["b", *latents], 0.8)], *degrees)
    story.utterances = (
        prior(said) if chance.random() < 0.5 else Table(chance, [], lambda _: dict.fromkeys(said, 1))
    )
    story.allow_silence, story.is_tupled = chance.random() < 0.7, chance.random() < 0.3
    if not rational and chance.random() < 0.5:
        story.cost = numbers(["utterance"], 0, 1, HALF, -1)
    if chance.random() < 0.5:
        story.qud = numbers([*WORLD, *some(latents)], "yes", "no", "perhaps")
    listener = story.levels["L0"] = {"given": some(latents) if has("sum") else latents}
    if not story.is_tupled and chance.random() < 0.5:
        listener["prior"] = {"a": prior(values["a"], some(set(latents) & {"m"}))}
    for n in range(1, depth + 1):
        needed = [*listener["given"], *(story.qud.names if story.qud and n == 1 else ())]
        known = [name for name in latents if name in needed or has("carry")]
        chooses = ["m"] if "m" in known and has("choose") else []
        speaker = {"given": [name for name in known if name not in chooses], "chooses": chooses}
        anything = [*WORLD, *known]
        options = {
            "belief": ("belief", prior(worlds, some(["a", *known]))),
            "informativity": ("informativity", numbers(some([*anything, "utterance"]), 0, 1, HALF, 2)),
            "uninformative": ("informativity", False),
            "weight": ("weight", numbers(["utterance", *some(anything)], 0, 1, 1, 2, HALF)),
            "own alpha": ("alpha", chance.choice([0, 1, Fraction(5, 2)])),
            "maximise": ("alpha", math.inf),
            "own cost": ("cost", numbers(["utterance", *some(anything)], 0, 1, 2)),
            "own qud": ("qud", chance.choice([False, numbers([*WORLD, *some(known)], 0, 1)])),
            "own utterances": ("utterances", prior(said, some(["a", *known]))),
            "channel": ("channel", prior(said, ["utterance"])),
            "utility": ("utility", kindness(numbers(some([*anything, "utterance"]), 1, -1, HALF))),
        }
        speaker["own"] = dict(option for part, option in options.items() if has(part))
        speaker |= {"cost": story.cost} if story.cost else {}
        speaker |= {"qud": story.qud} if story.qud and set(story.qud.names) <= set(anything) else {}
        story.levels[f"S{n}"] = speaker | speaker["own"]
        listener = story.levels[f"L{n}"] = {"given": some(known) if has("carry") else []}
        if not story.is_tupled and has("own prior"):
            listener["prior"] = {name: prior(values[name]) for name in some(["a", *set(latents) & {"k"}])}
    for n in range(depth + 1):
        story.levels[f"L{n}"] |= {"channel": prior(said, ["utterance"])} if has("channel") else {}
    return story


def kindness(factor):
    def utility(variables):
        weight = Fraction(factor(variables))
        return variables["listener"].mean("a") * weight.numerator / weight.denominator

    utility.names = [*factor.names, "listener"]
    return utility


def model_of(story, is_standard=False):
    """A standard story names no agent, so that the defaults are what is tested."""
    world = {name: as_prior(story.priors[name]) for name in WORLD}
    if story.is_tupled:
        joint = Plain(story, 1, Fraction)
        cells = joint.settings(WORLD)
        world = {WORLD: {tuple(cell.values()): joint.joint(story.priors, WORLD, cell) for cell in cells}}
    agents = {}
    for name, level in story.levels.items():
        if name[0] == "S":
            own = {key: as_function(part) if callable(part) else part for key, part in level["own"].items()}
            agents[name] = Speaker(given=level["given"], chooses=level["chooses"], **own)
        else:
            priors = {key: as_prior(prior) for key, prior in level.get("prior", {}).items()}
            channel = level.get("channel") and as_function(level["channel"])
            agents[name] = Listener(given=level["given"], prior=priors, channel=channel)
    return Model(
        world=world,
        latents={name: as_prior(story.priors[name]) for name in story.latents},
        utterances=as_prior(story.utterances),
        meaning=as_function(story.meaning),
        qud=story.qud and as_function(story.qud),
        cost=story.cost and {u: story.cost({"utterance": u}) for u in story.values["utterance"]},
        allow_silence=story.allow_silence,
        **({"literal_prior": agents["L0"].prior} if is_standard else {"agents": agents}),
    )


def pairs(story, plain, model, depth):
    """Each agent's distribution by the book and by the model. Where one has none, neither has the other."""
    for n in range(depth + 1):
        level = story.levels[f"L{n}"]
        for setting in plain.settings(["utterance", *level["given"]]):
            heard = setting.pop("utterance")
            try:
                expected = plain.listener(n, heard, frozen(setting, setting))
            except SilenceError:
                with pytest.raises(RSAError, match="nothing true to say"):
                    model.listener(n, heard, **setting)
                return
            if expected is None:
                with pytest.raises(ImpossibleError):
                    model.listener(n, heard, **setting)
            else:
                yield expected, model.listener(n, heard, **setting)
        for setting in plain.settings([*WORLD, *story.levels[f"S{n}"]["given"]]) if n else ():
            if expected := plain.speaker(n, frozen(setting, setting)):
                yield expected, model.speaker(n, **setting)


def keyed(distribution, values):
    names = distribution.variables
    outcomes = (dict(zip(names, outcome if len(names) > 1 else [outcome])) for outcome in values)
    return {frozen(outcome, names): value for outcome, value in zip(outcomes, values.values())}


def assert_close(expected, distribution):
    found = keyed(distribution, distribution.decimals(25))
    assert found.keys() == expected.keys()
    for outcome, text in found.items():
        assert mp.almosteq(mp.mpf(text), real(expected[outcome]), rel_eps=1e-22, abs_eps=0), outcome


@given(SEEDS, st.integers(0, 2))
@settings(max_examples=30)
def test_rational_models_give_the_same_fractions(seed, alpha):
    story = draw_story(seed, depth=3, rational=True)
    model = model_of(story, is_standard=True).subs(alpha=alpha)
    for expected, found in pairs(story, Plain(story, alpha, Fraction), model, 3):
        assert keyed(found, {outcome: Fraction(p.p, p.q) for outcome, p in found.items()}) == expected


@given(SEEDS, st.sampled_from([0, 1, Fraction(17, 5)]))
@settings(max_examples=25)
def test_symbolic_alpha_agrees_with_alpha_set(seed, alpha):
    story = draw_story(seed, depth=3)
    plain, model = Plain(story, alpha), model_of(story, is_standard=True)
    for expected, found in pairs(story, plain, model, 3):
        assert_close(expected, found.subs(alpha=alpha))
    for expected, found in pairs(story, plain, model.subs(alpha=alpha), 3):
        assert_close(expected, found)


def check_parts(seed, parts, alpha):
    story = draw_story(seed, parts)
    is_set = "maximise" in parts or seed % 2  # which choice is best may depend on alpha
    model = model_of(story).subs(alpha=alpha) if is_set else model_of(story)
    for expected, found in pairs(story, Plain(story, alpha), model, 2):
        assert_close(expected, found if is_set else found.subs(alpha=alpha))


@pytest.mark.parametrize("part", PARTS)
@given(SEEDS, st.sampled_from([0, 2, HALF]))
@settings(max_examples=5)
def test_each_part(part, seed, alpha):
    check_parts(seed, [part], alpha)


@given(SEEDS, st.sets(st.sampled_from(PARTS), min_size=2, max_size=6), st.sampled_from([0, 2, HALF]))
@settings(max_examples=40)
def test_parts_compose(seed, parts, alpha):
    check_parts(seed, parts, alpha)


def with_weight(seed, place, p):
    """A story in which p and 1 - p are weights of a prior, or degrees of the meaning."""
    story, chance = draw_story(seed), random.Random(seed)
    story.is_tupled, story.allow_silence = False, True
    if place == "meaning":
        story.meaning = Table(chance, ["utterance", "a"], lambda r: r.choice([p, 1 - p, 1, 0]))
        return story
    prior = Table(chance, [], lambda _: dict(zip(story.values[place], [p, 1 - p, 1])))
    if place == "a":
        story.priors["a"] = prior
    else:
        story.utterances = prior
    return story


@given(SEEDS, st.sampled_from([0, 1, Fraction(1, 3)]), st.sampled_from(["a", "utterance", "meaning"]))
@settings(max_examples=25)
def test_a_parameter_at_its_edge_is_right_or_refused(seed, p, place):
    symbolic = model_of(with_weight(seed, place, symbol("p")), is_standard=True).replace(alpha=2)
    assume("p" in symbolic.parameters)
    story = with_weight(seed, place, p)
    plain = Plain(story, 2)
    for expected, found in pairs(story, plain, symbolic.subs(p=p), 2):
        assert_close(expected, found)
    for n, heard in itertools.product((1, 2), story.values["utterance"]):
        try:
            found = symbolic.listener(n, heard).subs(p=p)
        except EdgeError:
            assert p in (0, 1)
        except ImpossibleError:
            assert plain.listener(n, heard, ()) is None
        else:
            assert_close(plain.listener(n, heard, ()), found)
