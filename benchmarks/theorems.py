"""Theorems in several parameters: reach, speed and soundness, beside z3."""

import multiprocessing
import resource
import statistics
import sys
import time

from benchmarks import solvers
from benchmarks.harness import Figure, duration
from benchmarks.random_theorems import any_claim, contradiction, posed, true_claim
from benchmarks.solvers import tally
from docs.catalogue import CLAIMS, posed_in_the_catalogue
from rsa_exact import RSAError, prove

SECONDS = 10  # for each claim, for us and for z3
GAMES = {1: (400, 0.98), 2: (160, 0.90)}
PEER_GAMES = 20  # the first so many of each depth, since z3 mostly uses all its time
FUZZED, FUZZING_SECONDS = 2_000, 1  # these test soundness, and not reach


def figures():
    with multiprocessing.Pool(2, maxtasksperchild=100) as pool:
        results = pool.map(decide_published, range(len(CLAIMS)), 1)
        peer = pool.starmap(
            solvers.verdict_within, [(SECONDS, "z3", "papers", i) for i in range(len(CLAIMS))], 1
        )
        yield Figure(
            "the papers' central claims, in docs/catalogue.md",
            tally(r[0] for r in results),
            f"z3 {tally(peer)}",
        )
        for depth, (count, target) in GAMES.items():
            found = pool.starmap(decide_random, [(seed, depth) for seed in range(1000, 1000 + count)], 2)
            tasks = [(SECONDS, "z3", f"depth-{depth}", seed) for seed in range(1000, 1000 + PEER_GAMES)]
            peer = pool.starmap(solvers.verdict_within, tasks, 1)
            verdicts = [verdict for verdict, *_ in found]
            share = verdicts.count("proved") / (count - verdicts.count("refuted"))
            job = f"seemingly true claims at depth {depth}: games of up to 4 x 4, weights and a cost free"
            result = f"{share:.1%} of those not refuted"
            yield Figure(job, tally(verdicts), f"z3 {tally(peer)}", result, f"{target:.0%}", share >= target)
            results += found
        median, megabytes = statistics.median(r[1] for r in results), max(r[2] for r in results)
        yield Figure(
            "median time of all those, check included", duration(median), "", "", "0.5 s", median < 0.5
        )
        yield Figure("most memory", f"{megabytes:.0f} MB", "", "", "1 GB", megabytes < 1000)
        fuzzed = pool.map(decide_random, range(FUZZED), 10)
    wrong = sum(fault for *_, fault in [*results, *fuzzed])
    job = (
        "claims with connectives, hypotheses and thin corners; verdicts here that ball arithmetic contradicts"
    )
    yield Figure(job, tally(verdict for verdict, *_ in fuzzed), "", str(wrong), "0", not wrong)


def decide_published(index):
    proof, *costs = timed(*posed_in_the_catalogue(CLAIMS[index]))
    return proof.verdict, *costs, False


def decide_random(seed, depth=None):
    drawn = true_claim(seed, depth) if depth else any_claim(seed)
    try:
        proof, *costs = timed(*posed(*drawn), SECONDS if depth else FUZZING_SECONDS)
    except RSAError as error:
        return "empty", 0, 0, "nothing meets" not in error.message
    if fault := contradiction(*drawn, proof):
        print(f"depth {depth}, seed {seed}: {fault}", file=sys.stderr)
    return proof.verdict, *costs, bool(fault)


def timed(model, claim, hypotheses, seconds=SECONDS):
    start = time.perf_counter()
    proof = prove(model, claim, hypotheses, timeout=seconds)
    return proof, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
