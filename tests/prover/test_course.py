import re
import shlex
import shutil

import pytest

from proofs.build import BLOCK, FOLDER, PAGES, rebuilt

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def test_the_page_is_not_stale(page, tmp_path):
    copy = shutil.copytree(FOLDER, tmp_path / "proofs")
    text = page.read_text(encoding="utf-8")
    assert rebuilt(copy / page.name) == text, "run python proofs/build.py"
    for target in re.findall(r"\]\(([^)]+\.(?:md|py|svg|json))\)", text):
        assert (FOLDER / target).exists(), target


def test_its_stored_certificates_check(page, cli, monkeypatch):
    monkeypatch.chdir(FOLDER)
    commands = [shlex.split(line) for line in BLOCK.findall(page.read_text(encoding="utf-8"))]
    proved = [words for words in commands if "--certificate" in words]
    assert proved
    for _, model, claim, *options, _, certificate in proved:
        assert cli("check", model, claim, certificate, *options).status == 0, certificate
