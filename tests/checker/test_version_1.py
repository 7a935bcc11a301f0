"""Certificates that release 0.1.0 wrote. arguments.txt has the arguments of `check` for each."""

import json
import shlex
from pathlib import Path

import pytest

from rsa_exact import check

FOLDER = Path(__file__).parent / "version-1"
ARGUMENTS = [shlex.split(line) for line in (FOLDER / "arguments.txt").read_text("utf-8").splitlines()]


def test_none_is_left_out():
    assert sorted(words[-1] for words in ARGUMENTS) == sorted(path.name for path in FOLDER.glob("*.json"))


@pytest.mark.parametrize("words", ARGUMENTS, ids=lambda words: words[-1])
def test_it_still_checks(words, cli, monkeypatch):
    monkeypatch.chdir(FOLDER)
    assert json.loads(Path(words[-1]).read_text("utf-8"))["version"] == 1
    assert cli("check", *words).status == 0


def test_the_migration_is_not_trusted(monkeypatch):
    model, claim, name = ARGUMENTS[0]
    monkeypatch.setattr("rsa_exact.commands.migration.confirm", lambda *arguments: None)
    assert not check(model, claim, FOLDER / name, p_inverse=0.39)


def test_the_migration_repairs_no_lemma():
    model, claim, name = ARGUMENTS[0]
    certificate = json.loads((FOLDER / name).read_text("utf-8"))
    assert check(model, claim, certificate)
    certificate["cases"][0]["lemmas"].pop()
    assert not check(model, claim, certificate)
