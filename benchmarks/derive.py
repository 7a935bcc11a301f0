"""Deriving: against WebPPL from process start, against plain sympy, and against Fraction."""

import json
import math
import random
import tempfile
from fractions import Fraction
from pathlib import Path

from benchmarks.harness import (
    HERE,
    RSA_EXACT,
    Figure,
    against_webppl_on_each,
    process,
    seconds,
    speedup,
    webppl,
)
from rsa_exact import Model, catalogue, load

PEERS = HERE / "peers"
PRINT = "console.log(JSON.stringify(map(function(v) { return [v, result.score(v)]; }, result.support())));"


def figures():
    yield from against_webppl()
    yield against_sympy()
    yield against_fractions()


def scale_of(item):
    """The data of a threshold model, as its peers take them."""
    model = load(f"expensive-{item}")
    (prior,) = model.world.values()
    weights = [float(Fraction(weight)) for weight in prior.values()]
    return {"prices": list(prior), "weights": weights, "thresholds": list(model.latents["theta"])}


def race(arguments, program, variables):
    """The runs of `derive` and of a program in peers/, which must agree."""
    head = "".join(f"var {name} = {json.dumps(value)};\n" for name, value in variables.items())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, program)
        path.write_text(head + (PEERS / program).read_text() + PRINT)
        peer = process(webppl(path))
    ours = process(
        [*RSA_EXACT, "derive", *arguments, "--set", f"alpha={variables['alpha']}", "--format", "json"]
    )
    theirs = {tuple(values): math.exp(score) for values, score in json.loads(peer.output.splitlines()[0])}
    for row in json.loads(ours.output)["rows"]:
        assert math.isclose(float(row["decimal"]), theirs.pop(tuple(row["values"].values()), 0), rel_tol=1e-5)
    assert not theirs
    return ours, peer


def against_webppl():
    features = {"whale": {"vs": [], "ps": []}, "person": {"vs": [], "ps": []}}
    for category, *triple, weight in map(dict.values, catalogue.data("features.csv")):
        features[category]["vs"].append(list(map(int, triple)))
        features[category]["ps"].append(float(weight))
    scope, whale = "L1(state, scope | all-not)", "L1(category, large, graceful, majestic | whale)"
    races = {
        "scope": (scope, "scope.wppl", {"alpha": 1, "quds": ["how many?"]}),
        "scope-qud": (scope, "scope.wppl", {"alpha": 1, "quds": ["how many?", "all red?"]}),
        "metaphor": (whale, "metaphor.wppl", {"alpha": 3, "features": features}),
        "expensive-book": ("L1(price | expensive)", "threshold.wppl", {"alpha": 1, **scale_of("book")}),
        "expensive-sweater": ("L1(price | expensive)", "threshold.wppl", {"alpha": 1, **scale_of("sweater")}),
    }
    runs = {name: race([name, query], *program) for name, (query, *program) in races.items()}
    times = {name: (ours.seconds, peer.seconds) for name, (ours, peer) in runs.items()}
    yield from against_webppl_on_each("`derive` as JSON, whole process", times, 5, 1.5)
    ours, peer = max(
        ((a.megabytes, b.megabytes) for a, b in runs.values()), key=lambda pair: pair[0] / pair[1]
    )
    job = "`derive`, peak memory in the worst of these"
    yield Figure(
        job, f"{ours:.0f} MB", f"WebPPL {peer:.0f} MB", f"{ours / peer:.2f}", "at most 1", ours <= peer
    )


def against_sympy():
    import sympy

    model, found = load("expensive-sweater"), {}
    prior = {price: sympy.Rational(weight) for price, weight in model.world["price"].items()}
    cell = list(prior)[40]

    def ours():
        table = load("expensive-sweater").L1("expensive").marginal("price")
        found["ours"] = table.subs(alpha="3/2").decimals(30)[cell]

    def plain():
        sympy.core.cache.clear_cache()
        alpha, total, joint = (
            sympy.Symbol("alpha", positive=True),
            sum(prior.values()),
            {p: [] for p in prior},
        )
        for theta in model.latents["theta"]:
            true = [price for price in prior if price >= theta]
            mass = sum(prior[price] for price in true)
            for price in true:
                said = sympy.exp(-1) * (prior[price] / mass) ** alpha
                joint[price].append(prior[price] * said / (said + (prior[price] / total) ** alpha))
        weights = {price: sympy.Add(*terms) for price, terms in joint.items()}
        normaliser = sympy.Add(*weights.values())
        table = {price: weight / normaliser for price, weight in weights.items()}
        found["plain"] = table[cell].evalf(30, subs={alpha: sympy.Rational(3, 2)})

    job = "the symbolic sweater table, built and evaluated to 30 digits (the peer: one cell)"
    figure = speedup(job, seconds(ours), seconds(plain, repeats=2), "sympy", 20)
    assert abs(sympy.Float(found["ours"], 30) / found["plain"] - 1) < 1e-27
    return figure


def against_fractions(size=200, alpha=3):
    chance, found = random.Random(0), {}
    truth = [[state == u or chance.random() < 0.5 for state in range(size)] for u in range(size)]
    prior = [chance.randint(1, 20) for _ in range(size)]

    def ours():
        model = Model(
            world={"state": dict(enumerate(prior))},
            utterances=range(size),
            meaning=lambda utterance, state: truth[utterance][state],
            alpha=alpha,
        )
        found["ours"] = list(model.L1(0).values())

    def plain():
        masses = [sum(weight for weight, true in zip(prior, row) if true) for row in truth]
        weights = []
        for state, weight in enumerate(prior):
            scores = [Fraction(weight * row[state], mass) ** alpha for row, mass in zip(truth, masses)]
            weights.append(weight * scores[0] / sum(scores) if scores[0] else Fraction(0))
        total = sum(weights)
        found["plain"] = [weight / total for weight in weights]

    job = f"one L1 row of a dense {size} x {size} game at alpha = {alpha}, every Rational taken out"
    figure = speedup(job, seconds(ours), seconds(plain, repeats=2), "Fraction", 4)
    assert [(x.p, x.q) for x in found["ours"]] == [x.as_integer_ratio() for x in found["plain"]]
    return figure
