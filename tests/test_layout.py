"""The package's shape, as docs/architecture.md describes it."""

import ast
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
