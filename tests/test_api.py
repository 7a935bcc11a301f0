"""docs/api.md lists the whole public API, as it is."""

import inspect
import re
from pathlib import Path

import rsa_exact
from rsa_exact.cli import COMMANDS

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| (`.*?`) \| (.*?) \|", PAGE, re.MULTILINE)


def test_the_page_has_every_public_name_and_no_other():
    listed = {name for first, _ in ROWS for name in re.findall(r"`(\w+)", first)}
    assert listed == set(rsa_exact.__all__) >= set(COMMANDS) - {"models", "games"}


def test_its_signatures_are_the_functions_own():
    for name, listed in re.findall(r"^\| `(\w+)\((.*?)\)` \|", PAGE, re.MULTILINE):
        parameters = inspect.signature(getattr(rsa_exact, name)).parameters
        assert re.findall(r"\w+", listed) == list(parameters), name


def test_each_result_has_what_the_page_says():
    section = PAGE.partition("## Results")[2].partition("\n## ")[0]
    for name, members in re.findall(r"^\| `(\w+)` \| (.*?) \|", section, re.MULTILINE):
        kind = getattr(rsa_exact, name)
        uniform = ["json", "document"] * (name != "Document")
        for member in [*re.findall(r"`([a-z_]+)", members), *uniform]:
            assert hasattr(kind, member) or re.search(rf"\b{member}\b", inspect.getsource(kind)), (
                name,
                member,
            )
