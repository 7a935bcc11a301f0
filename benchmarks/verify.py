"""verify: how often it catches and locates a slip, its false alarms, and its speed."""

import json
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import slips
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
    yield from located()
    yield from planted()
    yield false_alarms()
    with tempfile.TemporaryDirectory() as folder:
        yield from large(Path(folder))
    yield from searches()


def share(job, count, total, target):
    return Figure(
        job, f"{count} of {total}", "", f"{count / total:.1%}", f"{target:.0%}", count >= target * total
    )


def located():
    """Against the level and the part that the slip's author gave, which an equivalent edit need not share."""
    slips.check()
    for decimals in (None, 3, 2):
        differing = by_part = by_level = otherwise = 0
        for slip in slips.SLIPS:
            numbers = slip.numbers() if decimals is None else slip.numbers().round(decimals)
            report = verify(slip.model(), slip.query, numbers)
            hits = [fault for fault in report.faults[:3] if fault.part == slip.part]
            differing += not report
            by_part += bool(hits)
            by_level += any(fault.level == slip.level for fault in hits)
            otherwise += not hits and bool(report.faults) and report.faults[0].is_sure
        how, total = f"at {decimals} decimals" if decimals else "with all digits", len(slips.SLIPS)
        yield share(f"slips written without sight of the verifier, {how}: caught", differing, total, 1)
        yield share("their author's part is among the first three faults", by_part, total, 0.85)
        yield share("with their author's level too", by_level, total, 0.85)
        job, rate = "a sure fault in another part", otherwise / total
        yield Figure(job, f"{otherwise} of {total}", "", f"{rate:.1%}", "under 2%", rate < 0.02)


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
