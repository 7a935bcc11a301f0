"""Larger work: sweeps against memo, 300 bins against WebPPL, and growth with size and depth."""

import csv
import json
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np

from benchmarks.derive import PEERS, race, scale_of
from benchmarks.harness import HERE, RSA_EXACT, Figure, duration, memo, process, seconds, speedup
from benchmarks.peers import threshold
from rsa_exact import load

QUERY = "L1(price | expensive)"


def figures():
    yield from against_memo()
    yield from against_webppl()
    yield from with_size()
    yield with_depth()


def against_memo():
    alphas = np.linspace(0.01, 10, 1000)
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.json")
        data.write_text(json.dumps({**scale_of("sweater"), "alphas": alphas.tolist()}))
        peer = [*memo(PEERS / "threshold.memo"), data]
        warm, cold = json.loads(process([*peer, 11], repeats=1).output), process([*peer, 1])
    table = load("expensive-sweater").query(QUERY)
    np.testing.assert_allclose(table.sweep(alpha=alphas), warm["table"], rtol=1e-9)
    ours = seconds(lambda: table.sweep(alpha=alphas), repeats=10)
    yield speedup("1,000 alphas of the sweater model, both warm", ours, warm["seconds"], "memo", 10)

    sweep = ["--sweep", "alpha=0.01:10:1000", "--format", "csv"]
    run = process([*RSA_EXACT, "derive", "expensive-sweater", QUERY, *sweep])
    printed = np.array(list(csv.reader(run.output.splitlines()))[1:], dtype=float)
    np.testing.assert_allclose(printed[:, 1:], warm["table"], rtol=1e-9)
    yield speedup("the same, whole process", run.seconds, cold.seconds, "memo", 2)


def against_webppl(bins=300):
    scale = {"prices": [*range(bins)], "weights": threshold.weights(bins), "thresholds": [*range(bins)]}
    arguments = [PEERS / "threshold.py", QUERY, "--set", f"bins={bins}", "--digits", 30]
    ours, peer = race(arguments, "threshold.wppl", {"alpha": 2.5, **scale})
    script = f"""
from benchmarks.peers.threshold import model
print(*model({bins}).subs(alpha=2.5).query({QUERY!r}).decimals(30).values())
"""
    alone = process([sys.executable, "-c", script])
    assert alone.output.split() == [row["decimal"] for row in json.loads(ours.output)["rows"]]
    job = f"a {bins}-bin threshold model to 30 digits, as a Python script, whole process (the peer: floats)"
    yield speedup(job, alone.seconds, peer.seconds, "WebPPL", 10)
    printed = process([*RSA_EXACT, "derive", *arguments, "--set", "alpha=2.5"])
    yield speedup("the same by `derive`", printed.seconds, peer.seconds, "WebPPL", 10)
    yield speedup(
        "the same in JSON, which has the closed forms too", ours.seconds, peer.seconds, "WebPPL", 10
    )


def with_size():
    def work(bins):
        return threshold.model(bins).subs(alpha=2.5).query(QUERY).decimals(30)

    def megabytes(bins):
        tracemalloc.start()
        work(bins)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak / 2**20

    job = "from 100 to 1,000 bins, 100 times the cells"
    yield growth(f"{job}: time", seconds(lambda: work(100)), seconds(lambda: work(1000)), duration)
    yield growth(f"{job}: peak of Python's heap", megabytes(100), megabytes(1000), "{:.1f} MB".format)


def with_depth():
    def work(depth):
        return load(HERE.parent / "examples" / "faces.csv", alpha=4).listener(depth, "face").decimals(30)

    job = "from L20 to L200 of examples/faces.csv at alpha = 4, to 30 digits: time"
    return growth(job, seconds(lambda: work(20)), seconds(lambda: work(200)), duration)


def growth(job, small, large, shown):
    ratio = large / small
    return Figure(job, f"{shown(small)} to {shown(large)}", "", f"{ratio:.0f}x", "at most 100x", ratio <= 100)
