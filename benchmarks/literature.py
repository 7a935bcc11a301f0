"""The published models against WebPPL, from process start. Both sides must give the same numbers."""

from benchmarks.derive import race
from benchmarks.harness import RSA_EXACT, mean_speedup, process, speedup
from rsa_exact import catalogue


def figures():
    ratios, symbolic = [], []
    for name in catalogue.LITERATURE:
        entry = catalogue.entry(name)
        ours, peer = race([name, entry.query], f"{name}.wppl", entry.settings)
        ratios.append(peer.seconds / ours.seconds)
        yield speedup(f"`derive {name}`, whole process", ours.seconds, peer.seconds, "WebPPL")
        seconds = process([*RSA_EXACT, "derive", name, entry.query]).seconds
        job = f"`derive {name}` with alpha symbolic (the peer: one alpha)"
        symbolic.append(speedup(job, seconds, peer.seconds, "WebPPL", 1))
    yield mean_speedup("`derive` at the papers' settings", ratios, 2)
    yield from symbolic
