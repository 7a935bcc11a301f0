"""verify: how often it catches and locates a slip, its false alarms, and its speed.

SLIPS names a Python file whose list SLIPS has, for each slip: its name, the model (as `verify` takes it),
the query, the settings, a function without arguments that gives the wrong numbers, the level, and the part.
A level or a part may be a list of those that are right, and None allows any. By default it is the tests' own.
"""

import json
import os
import runpy
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import RSA_EXACT, Figure, duration, process, seconds, speedup, webppl
from rsa_exact import catalogue, load, verify
from rsa_exact.verifier.comparison import compared
from tests.verifier import oracle

GAMES = int(os.environ.get("GAMES", 1_000))
QUERY = "L1(state | utterance)"
PROGRAM = """
var game = JSON.parse('%s')
var alpha = 3
var states = _.range(game.prior.length), utterances = _.range(game.cost.length)
var prior = Categorical({ps: game.prior, vs: states})
var literal = cache(function(utterance) {
  return Infer({method: 'enumerate'}, function() {
    var state = sample(prior)
    condition(game.meaning[utterance][state] > 0)
    return state
  })
})
var speaker = cache(function(state) {
  return Infer({method: 'enumerate'}, function() {
    var utterance = uniformDraw(utterances)
    factor(alpha * (literal(utterance).score(state) - game.cost[utterance]))
    return utterance
  })
})
JSON.stringify(_.fromPairs(map(function(utterance) {
  return [utterance, Infer({method: 'enumerate'}, function() {
    var state = sample(prior)
    observe(speaker(state), utterance)
    return state
  })]
}, utterances)))
"""


def figures():
    yield from located(os.environ.get("SLIPS", Path(oracle.__file__).with_name("slips.py")))
    yield from planted()
    yield false_alarms()
    with tempfile.TemporaryDirectory() as folder:
        yield from large(Path(folder))
        yield from vast(Path(folder))
    yield from searches()


def share(job, count, total, target):
    return Figure(
        job, f"{count} of {total}", "", f"{count / total:.1%}", f"{target:.0%}", count >= target * total
    )


def located(path):
    """A slip is located if one of the first three faults has its level and part. A wrong answer is
    confident if the first fault is given as sure, and none of those that tie with it is right.
    """
    slips = runpy.run_path(str(path))["SLIPS"]
    for decimals in (None, 3, 2):
        differing = found = wrong = 0
        for _, model, query, settings, numbers, level, part in slips:
            report = verify(model, query, rounded(numbers(), decimals), **settings)
            hits = [allows(level, fault.level) and allows(part, fault.part) for fault in report.faults]
            differing += not report
            found += any(hits[:3])
            wrong += bool(hits) and report.faults[0].is_sure and not any(hits)
        how = f"{decimals} decimals" if decimals else "all digits"
        yield share(f"slips located, of those that show with {how}", found, differing, 0.85)
        job = f"confident wrong answers, with {how}"
        yield Figure(
            job,
            f"{wrong} of {differing}",
            "",
            f"{wrong / differing:.1%}",
            "under 2%",
            wrong < 0.02 * differing,
        )


def allows(wanted, found):
    return wanted is None or found in ([wanted] if isinstance(wanted, str) else wanted)


def rounded(numbers, decimals):
    if isinstance(numbers, dict):
        return {key: rounded(value, decimals) for key, value in numbers.items()}
    return numbers if decimals is None else np.round(numbers, decimals)


def planted():
    """Each cause in turn, at each precision in turn. A game reveals a mistake that moves a cell by 0.001,
    or at 2 decimals by 0.02. The games have 3 to 5 states and utterances; the queries are L1, S1, L2 and S2.
    """
    rng, differing, named = np.random.default_rng(2026), 0, 0
    for index in range(GAMES):
        turn, place = divmod(index, len(oracle.CAUSES))
        cause, precision = oracle.CAUSES[place], oracle.PRECISIONS[turn % 3]
        precision = "double" if cause == "sampling-noise" else precision  # rounding hides the counts
        game, planting = oracle.revealing(rng, [cause], 0.02 if precision == "2 decimals" else 1e-3)
        report = verify(game.model(), game.query, oracle.at_precision(game, [cause], precision, planting))
        differing += not report
        named += report.causes[:1] == [cause]
    yield share("a planted mistake differs", differing, GAMES, 1)
    yield share("its cause comes first", named, GAMES, 0.98)


def false_alarms():
    rng, alarms = np.random.default_rng(2027), 0
    for _ in range(GAMES):
        game = oracle.random_game(rng)
        model = game.model()
        for precision in oracle.PRECISIONS:  # the verdict alone, without the list of hidden mistakes
            alarms += not compared(model, game.query, oracle.at_precision(game, [], precision))
    job = "false alarms, in double and single precision and at 2 decimals"
    return Figure(job, f"{alarms} of {3 * GAMES}", "", str(alarms), "0", not alarms)


def large(folder):
    game = oracle.random_game(np.random.default_rng(1), ["L1"], size=(100, 100))
    game.alpha, game.other_alpha, game.utterance_prior = 3, 2.5, np.ones(100)
    meaning, prior, cost = game.meaning[0].astype(int).tolist(), game.prior.tolist(), game.cost.tolist()
    rows = [["", *range(100), "cost"], *([u, *meaning[u], cost[u]] for u in range(100)), ["prior", *prior]]
    lexicon, program, results = folder / "game.csv", folder / "game.wppl", folder / "results.json"
    lexicon.write_text("\n".join(",".join(map(str, row)) for row in rows))
    program.write_text(PROGRAM % json.dumps({"meaning": meaning, "prior": prior, "cost": cost}))
    peer = process(webppl(program))
    results.write_text(peer.output)
    ours = process([*RSA_EXACT, "verify", lexicon, QUERY, results, "--set", "alpha=3"])
    yield speedup("verify a right 100 x 100 table, whole process", ours.seconds, peer.seconds, "WebPPL", 2)
    for causes in (["no-prior-in-L0"], ["cost-ignored", "no-prior-in-L0"]):
        wrong = oracle.table(game, causes)

        def diagnose(wrong=wrong, causes=causes):
            assert verify(load(lexicon, alpha=3), QUERY, wrong).causes == ["+".join(causes)]

        yield within(f"name {'+'.join(causes)} in a 100 x 100 table", seconds(diagnose, 1), 3)
    noise = noisy(oracle.table(game))
    search = seconds(lambda: verify(load(lexicon, alpha=3), QUERY, noise), 1)
    yield within("search in vain in a 100 x 100 table", search, 3)


def vast(folder):
    """Both read the lexicon from a CSV file. The results are the saved floats."""
    rng, lexicon, results = np.random.default_rng(3), folder / "vast.csv", folder / "vast.npy"
    floats = "import sys, numpy, rsa_exact\n"
    floats += f"numpy.save(sys.argv[2], numpy.array(rsa_exact.load(sys.argv[1], alpha=3).query({QUERY!r})))"
    for kind, shape in (("crisp", (1_000, 1_000)), ("graded", (200, 5_000))):
        meaning = rng.integers(0, 2, shape) if kind == "crisp" else rng.integers(1, 1_000, shape) / 1_000
        rows = [
            ["", *(f"s{at}" for at in range(shape[1]))],
            *([f"u{at}", *row] for at, row in enumerate(meaning.tolist())),
        ]
        lexicon.write_text("\n".join(",".join(map(str, row)) for row in rows))
        computing = process([sys.executable, "-c", floats, lexicon, results])
        ours = process([*RSA_EXACT, "verify", lexicon, QUERY, results, "--set", "alpha=3"])
        job = f"verify a {kind} {shape[0]:,} x {shape[1]:,} table, whole process"
        yield speedup(job, ours.seconds, computing.seconds, "our floats", 0.5)


def searches():
    """The longest search is one that finds nothing."""
    times = []
    for name in catalogue.LITERATURE:
        entry = catalogue.entry(name)
        model = load(name, **entry.settings)
        noise = noisy(np.array(model.query(entry.query)).ravel())
        times.append((seconds(partial(verify, model, entry.query, noise), 1), name))
    yield within(f"the longest search on a textbook model ({max(times)[1]})", max(times)[0], 1)


def noisy(table):
    return oracle.normalised(table * np.random.default_rng(4).lognormal(0, 0.2, table.shape), -1)


def within(job, taken, limit):
    return Figure(job, duration(taken), "", "", f"{limit} s", taken < limit)
