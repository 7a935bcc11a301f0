"""python -m benchmarks [GROUP ...] prints the table of docs/benchmarks.md. A group is a module here."""

import importlib
import sys

GROUPS = ("derive", "literature", "prove", "verify", "webppl", "scaling", "features")

print("| job | rsa-exact | peer | result | target |\n| --- | --- | --- | --- | --- |")
for group in sys.argv[1:] or GROUPS:
    print(f"| **{group}** | | | | |")
    for job, ours, peer, result, target, met in importlib.import_module(f"benchmarks.{group}").figures():
        print(f"| {job} | {ours} | {peer} | {result} | {target}{' (missed)' * (met is False)} |", flush=True)
