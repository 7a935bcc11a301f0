"""The package's shape, as docs/architecture.md describes it."""

import ast
import functools
import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "rsa_exact"
ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
FOLDERS = re.findall(r"^\| `(\w+)/` \|", ARCHITECTURE.partition("\n## ")[0], re.MULTILINE)
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.glob("*/**/*.py")
}
# What users hold can show itself, so a method of it may import the folder that does that work.
HELD_BY_USERS = {"distributions.table", "model.model", "verifier.report", "fitting.result"}


@functools.cache
def imports(name, at_start=False):
    """The package's modules that this one imports, anywhere in it or only as it starts."""
    tree = ast.parse(FILES[name].read_text(encoding="utf-8"))
    found = set()
    for node in tree.body if at_start else ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rsa_exact."):
            module = node.module.removeprefix("rsa_exact.")
            found |= {full if (full := f"{module}.{a.name}") in FILES else module for a in node.names}
    return found


def rank(name):
    return FOLDERS.index(name.partition(".")[0])


def test_each_job_has_a_folder_and_no_module_is_loose():
    assert sorted(FOLDERS) == sorted({name.partition(".")[0] for name in FILES})
    assert {path.name for path in PACKAGE.glob("*.py")} == {"__init__.py", "__main__.py"}


def test_no_files_import_each_other_in_a_circle():
    assert list(graphlib.TopologicalSorter({name: imports(name) for name in FILES}).static_order())


def test_imports_run_down_the_table_of_folders():
    upward = [
        f"{name} imports {other}"
        for name in FILES
        for other in imports(name, at_start=name in HELD_BY_USERS)
        if rank(other) > rank(name)
    ]
    assert not upward


def reached(roots, untrusted=()):
    """These modules, and all that they import."""
    found, pending = set(), list(roots)
    while pending:
        if (name := pending.pop()) not in found and not name.startswith(untrusted):
            found.add(name)
            pending += imports(name, at_start=name in HELD_BY_USERS)
    return found


def listed(folder, cell):
    """The modules that a cell of the table of trusted files names."""
    names = {f"{folder}.{name.replace('/', '.')}" for name in re.findall(r"`([\w/]+)`", cell)}
    whole = {name for name in FILES if name.startswith(f"{folder}.")}
    assert names <= whole
    return whole - names if cell.startswith("all") else names


def test_the_checker_imports_neither_the_search_nor_any_wording():
    assert not [
        name for name in reached(["checker.check"]) if name.startswith(("prover", "explain", "render"))
    ]


def test_the_trusted_files_are_listed():
    numbers = reached(["model.model"])
    loaded = reached(["loading.load", *(name for name in FILES if name.startswith("catalogue."))])
    untrusted = ("prover", "explain", "render", "commands.migration", "commands.proof", "commands.why")
    proved = reached(["commands.prove"], untrusted)
    table = ARCHITECTURE.partition("## The trusted core")[2]
    rows = re.findall(r"^\| `(\w+)/` \|(.*)\|(.*)\|(.*)\|$", table, re.MULTILINE)
    (totals,) = re.findall(r"^\| lines, about \|(.*)\|(.*)\|(.*)\|$", table, re.MULTILINE)
    for column, found in enumerate([numbers, loaded - numbers, proved - loaded]):
        documented = set().union(*(listed(folder, cells[column].strip()) for folder, *cells in rows))
        assert documented == {name for name in found if "." in name}, f"column {column + 2} of the table"
        lines = sum(len(FILES[name].read_text(encoding="utf-8").splitlines()) for name in found)
        assert 0.8 < lines / int(totals[column].replace(",", "")) < 1.2, lines
