"""Large games from a file against memo, and a deep listener against the exact graph."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.derive import PEERS
from benchmarks.harness import HERE, RSA_EXACT, Figure, duration, memo, process, seconds, speedup
from rsa_exact import load
from rsa_exact.query.answers import answer

QUERY, ALPHA = "L1(state | utterance)", 2.5
SCRIPT = f"""
import sys, numpy, rsa_exact
numpy.save(sys.argv[2], numpy.array(rsa_exact.load(sys.argv[1], alpha={ALPHA}).query({QUERY!r})))
"""


def figures():
    chance = np.random.default_rng(0)
    crisp = (chance.random((1000, 1000)) < 0.3) | np.eye(1000, dtype=bool)
    yield from against_memo("crisp 1,000 x 1,000", crisp.astype(int), chance)
    yield from against_memo("graded 200 x 5,000", chance.uniform(0.001, 1, (200, 5000)).round(6), chance)
    yield deep()


def write_lexicon(path, lexicon, chance):
    states = [f"s{state}" for state in range(lexicon.shape[1])]
    rows = [["", *states, "cost"]]
    rows += [[f"u{u}", *row, chance.integers(0, 20) / 10] for u, row in enumerate(lexicon.tolist())]
    rows += [["prior", *chance.integers(1, 100, len(states)), 0]]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def against_memo(name, lexicon, chance):
    with tempfile.TemporaryDirectory() as folder:
        game, mine, theirs = (Path(folder, file) for file in ("game.csv", "ours.npy", "memo.npy"))
        write_lexicon(game, lexicon, chance)
        ours = process([sys.executable, "-c", SCRIPT, game, mine])
        peer = process([*memo(PEERS / "game.memo"), game, ALPHA, theirs])
        np.testing.assert_allclose(np.load(mine), np.load(theirs), rtol=1e-9)
        checked = process([*RSA_EXACT, "verify", game, QUERY, theirs, "--set", f"alpha={ALPHA}"])
    yield speedup(
        f"the floats of L1 in a {name} game, from CSV, whole process", ours.seconds, peer.seconds, "memo", 2
    )
    share = ours.megabytes / peer.megabytes
    yield Figure(
        "its peak memory",
        f"{ours.megabytes:.0f} MB",
        f"memo {peer.megabytes:.0f} MB",
        f"{share:.2f}",
        "at most 1",
        share <= 1,
    )
    share = checked.seconds / ours.seconds
    yield Figure(
        "`verify` of memo's table, against our time for the floats",
        duration(checked.seconds),
        duration(ours.seconds),
        f"{share:.2f}",
        "at most 2",
        share <= 2,
    )


def deep():
    def model():
        return load(HERE.parent / "examples" / "faces.csv", alpha=4)

    query, found = "L1000(state | face)", {}
    ours = seconds(lambda: found.update(ours=list(model().query(query).decimals(6).values())))
    graph = seconds(lambda: found.update(graph=answer(model(), query).decimals(6)), repeats=1)
    assert found["ours"] == found["graph"]
    return speedup(
        "L1000 of examples/faces.csv at alpha = 4, to 6 digits", ours, graph, "by the exact graph", 10
    )
