"""The prover's reach, soundness and speed, beside sympy, z3 and WebPPL."""

import json
import multiprocessing
import os
import sys
import time

from benchmarks import solvers
from benchmarks.claims import contradiction, near_ties, random_claim
from benchmarks.derive import race, scale_of
from benchmarks.harness import RSA_EXACT, Figure, duration, process, speedup
from benchmarks.solvers import tally
from benchmarks.suite import SUITE
from rsa_exact import check, prove

SECONDS = 10  # for each claim, for us and for each peer
SHARE = float(os.environ.get("SHARE", 1))  # of the random games, for a shorter run
GAMES = {1: (int(2000 * SHARE), 0.98), 2: (int(400 * SHARE), 0.95), 3: (int(100 * SHARE), None)}


def figures():
    yield from sweater()
    with multiprocessing.Pool(2, maxtasksperchild=200) as pool:
        yield from suite(pool)
        yield from games(pool)


def sweater():
    arguments = ["expensive-sweater", "L1(price | expensive)"]
    _, peer = race(arguments, "threshold.wppl", {"alpha": 1, **scale_of("sweater")})
    mean = "E[L1(price | expensive)]"
    for claim in (f"{mean} > E[prior(price)]", f"increasing({mean}, alpha)", f"{mean} > 75"):
        run = process([*RSA_EXACT, "prove", "expensive-sweater", claim, "--format", "json"], statuses=(0, 1))
        job = f"sweater, `{claim}`: {json.loads(run.output)['verdict']}, with all crossovers".replace(
            "|", r"\|"
        )
        yield speedup(job, run.seconds, peer.seconds, "WebPPL at one alpha", 1 / 3)


def suite(pool):
    times = pool.map(decide_known, range(len(SUITE)), chunksize=1)
    decided = [seconds for seconds in times if seconds is not None]
    verdicts = [case.verdict for case in SUITE]
    right = tally(seconds and verdict for verdict, seconds in zip(verdicts, times))
    ours = f"{right}, the slowest in {duration(max(decided))}"
    job = f"claims of benchmarks/suite.py decided rightly, in {SECONDS} s each"
    peers = {
        name: pool.starmap(ask_peer, [(name, i) for i in range(len(SUITE))], 1) for name in solvers.PEERS
    }
    peers["together"] = list(map(any, zip(*peers.values())))
    counts = "; ".join(
        f"{name} {tally(ok and v for v, ok in zip(verdicts, found))}" for name, found in peers.items()
    )
    share = f"{len(decided) / len(SUITE):.0%}"
    yield Figure(job, ours, counts, share, "100%", len(decided) == len(SUITE))


def decide_known(index):
    case, start = SUITE[index], time.perf_counter()
    proof = prove(case.model(), case.claim, case.domain, timeout=SECONDS)
    return time.perf_counter() - start if proof.verdict == case.verdict else None


def ask_peer(name, index):
    return solvers.verdict_within(SECONDS, name, "suite", index) == SUITE[index].verdict


def games(pool):
    checked = wrong = 0
    for depth, (count, target) in GAMES.items():
        results = pool.starmap(
            decide_random, [(seed, depth) for seed in range(1000, 1000 + count)], chunksize=4
        )
        found, *counts = zip(*results)
        decided, (complete, verdicts, faults) = count - found.count("undecided"), map(sum, counts)
        checked, wrong = checked + verdicts, wrong + faults
        job = f"{count:,} random games of up to 6 x 6 at depth {depth}: decided in {SECONDS} s"
        ours = f"{tally(found)}; {complete:,} with all crossovers"
        met = decided / count >= target if target else None
        yield Figure(job, ours, "", f"{decided / count:.1%}", f"{target:.0%}" if target else "", met)
    job = "verdicts on those, and on bounds 1e-12 from extrema, that the checker or 200 digits contradict"
    yield Figure(job, f"{wrong} of {checked:,}", "", str(wrong), "0", not wrong)


def decide_random(seed, depth):
    claim = random_claim(seed, depth)
    proof = prove(claim.game.model(), claim.text, digits=20, timeout=SECONDS)
    faults = [contradiction(claim, proof)]
    if proof and not check(claim.game.model(), claim.text, proof.certificate):
        faults[0] = "its certificate is refused"
    for near, _, is_false in near_ties(claim, proof) if depth == 1 else ():
        found = prove(near.game.model(), near.text, digits=20, timeout=SECONDS)
        faults.append("it is proved, and false" if found and is_false else contradiction(near, found))
    for fault in filter(None, faults):
        print(f"depth {depth}, seed {seed}: {fault}", file=sys.stderr)
    is_decided = proof.verdict != "undecided"
    return (
        proof.verdict,
        is_decided and proof.holds is not None and not proof.unsettled,
        len(faults),
        sum(map(bool, faults)),
    )
