"""The published models against WebPPL, from process start. Both sides must give the same numbers."""

from benchmarks.derive import race
from benchmarks.harness import RSA_EXACT, against_webppl_on_each, process
from rsa_exact import catalogue


def figures():
    numeric, symbolic = {}, {}
    for name in catalogue.LITERATURE:
        entry = catalogue.entry(name)
        ours, peer = race([name, entry.query], f"{name}.wppl", entry.settings)
        numeric[name] = ours.seconds, peer.seconds
        symbolic[name] = process([*RSA_EXACT, "derive", name, entry.query]).seconds, peer.seconds
    yield from against_webppl_on_each("`derive` as JSON at the papers' settings", numeric, 2)
    yield from against_webppl_on_each("`derive` with alpha symbolic (the peer: one alpha)", symbolic, None, 1)
