"""python -m benchmarks [GROUP ...] prints the table of docs/benchmarks.md. A group is a module here."""

import compileall
import importlib
import sys

import rsa_exact

GROUPS = (
    "derive",
    "literature",
    "prove",
    "theorems",
    "verify",
    "webppl",
    "scaling",
    "large",
    "features",
    "export",
    "fit",
)

compileall.compile_dir(rsa_exact.__path__[0], quiet=1)  # as pip does when it installs
print("| job | rsa-exact | peer | result | target |\n| --- | --- | --- | --- | --- |")
for group in sys.argv[1:] or GROUPS:
    print(f"| **{group}** | | | | |")
    for job, ours, peer, result, target, met in importlib.import_module(f"benchmarks.{group}").figures():
        print(f"| {job} | {ours} | {peer} | {result} | {target}{' (missed)' * (met is False)} |", flush=True)
