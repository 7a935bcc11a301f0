"""The examples in the docs run, in the order of each page, in a folder that has a copy of examples/.

A `pycon` block is a doctest, and a `python` block is executed. In a `console` block each line that
starts with `$ rsa-exact` or `$ python` must print what follows it, where `...` stands for anything.
A block whose first line is ```KIND title="NAME" is saved as the file NAME.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/**/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_and_links(page, cli, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", BLOCK.sub("", text)):
        assert (page.parent / target).exists(), target
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, title, body in BLOCK.findall(text):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif kind == "python":
            exec(compile(body, page.name, "exec"), names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
            report = []
            result = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
            assert not result.failed, "".join(report)
            names = test.globs
        elif kind == "console":
            for example in body.removeprefix("$ ").split("\n$ "):
                line, _, expected = example.partition("\n")
                printed = output_of(shlex.split(line, comments=True), cli)
                assert doctest.OutputChecker().check_output(expected.strip(), printed.strip(), FLAGS), printed


def output_of(words, cli):
    if words[0] == "rsa-exact":
        outcome = cli(*words[1:])
        return outcome.out + outcome.err
    assert words[0] == "python", "only rsa-exact and python commands can be run"
    done = subprocess.run([sys.executable, *words[1:]], capture_output=True, text=True, timeout=120)
    return done.stdout + done.stderr
