"""verify: how often it catches and names a planted mistake, its false alarms, and its speed."""

import json
import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import RSA_EXACT, Figure, duration, process, seconds, speedup, webppl
from rsa_exact import load, verify
from rsa_exact.verifier.verify import compared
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
    yield from planted()
    yield false_alarms()
    with tempfile.TemporaryDirectory() as folder:
        yield from large(Path(folder))


def share(job, count, total, target):
    return Figure(
        job, f"{count} of {total}", "", f"{count / total:.1%}", f"{target:.0%}", count >= target * total
    )


def planted():
    """Each cause in turn, at each precision in turn. A game reveals a mistake that moves a cell by 0.001,
    or at 2 decimals by 0.02. The games have 3 to 5 states and utterances; the queries are L1, S1, L2 and S2.
    """
    rng, differing, named = np.random.default_rng(2026), 0, 0
    for index in range(GAMES):
        turn, place = divmod(index, len(oracle.CAUSES))
        cause, precision = oracle.CAUSES[place], oracle.PRECISIONS[turn % 3]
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
            alarms += bool(compared(model, game.query, oracle.at_precision(game, [], precision)).wrong)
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

        yield Figure(f"name {'+'.join(causes)} in a 100 x 100 table", duration(seconds(diagnose, 1)))
