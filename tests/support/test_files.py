import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rsa_exact import RSAError, check, prove
from rsa_exact.support import files

GAME, CLAIM = ",a,b\nx,1,1\ny,0,1\n", "L1(state=a | x) > 1/2"
posix = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full and a shell")


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.csv").write_text(GAME)


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_not_written_over(cli, link):
    name = "link.json" if link else "./game.csv"
    if link:
        link("game.csv", name)
    status, _, err = cli("prove", "game.csv", "not even a claim", "--certificate", name)
    assert status == 2 and "it is an input" in err
    with pytest.raises(RSAError, match="it is an input"):
        prove("game.csv", CLAIM).save(name)
    assert Path("game.csv").read_text() == GAME


@pytest.mark.parametrize("name", ["model.py", "game.csv", "game_beside.py"])
def test_what_a_python_model_reads_is_an_input(cli, name):
    Path("game_beside.py").write_text("")
    Path("model.py").write_text(
        "import game_beside, pathlib, rsa_exact\npathlib.Path('game.csv').read_text()\n"
        "model = rsa_exact.load('scalar')"
    )
    assert "it is an input" in cli("prove", "model.py", "1 > 0", "--certificate", name).err
    sys.modules.pop("game_beside", None)


def test_what_a_meaning_reads_as_it_runs_is_an_input(cli):
    Path("model.py").write_text(
        "import pathlib, rsa_exact\n"
        "model = rsa_exact.Model({'s': ['a']}, ['u'], lambda s: s in pathlib.Path('game.csv').read_text())"
    )
    assert "it is an input" in cli("prove", "model.py", "L0(s=a | u) > 0", "--certificate", "game.csv").err
    assert Path("game.csv").read_text() == GAME


def test_a_certificate_is_replaced_and_keeps_its_mode(cli):
    Path("proof.json").touch(0o640)
    for _ in range(2):
        prove("game.csv", CLAIM).save("proof.json")
        assert check("game.csv", CLAIM, "proof.json")
    assert Path("proof.json").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "words"),
    [("locked-1.png", "read-only"), ("nowhere/a.png", "no such folder"), ("folder.png", "names a folder")],
)
def test_an_output_is_checked_before_the_model_is_read(cli, name, words):
    Path("locked-1.png").touch(0o444)
    Path("folder.png").mkdir()
    Path("folder-1.png").mkdir()
    assert words in cli("prove", "missing.csv", CLAIM, "--certificate", name).err
    assert words in cli("plot", "missing.csv", CLAIM, "--out", name).err
    assert words in cli("run", "missing.wppl", "--figures", name.replace("-1", "")).err


@posix
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("models >/dev/full", "make room"),
        ("--help >/dev/full", "make room"),
        (f"prove game.csv '{CLAIM}' --certificate /dev/full", "make room"),
        ("models >&-", "standard output is closed"),
        ("models 1</dev/null", "cannot write the standard output"),
        ("models nothing 2>&-", ""),
        ("models nothing 2>/dev/full", ""),
    ],
)
def test_an_output_that_takes_nothing_is_told_plainly(arguments, words):
    command = f"{shlex.quote(sys.executable)} -m rsa_exact {arguments}"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr
    assert len(done.stderr.splitlines()) == (2 if words else 0)


LETTERS = st.sampled_from("#.,\n a1é½£€“¬") | st.sampled_from("∃∀ɪŋ猫все😀")


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@given(st.text(LETTERS, min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_text_comes_back_as_it_was_saved(text, encoding):
    data = f"{text} é ".encode(encoding, "replace")
    Path("text.csv").write_bytes(data)
    assert files.read_decoded("text.csv") == data.decode(encoding)


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_program_in_any_usual_encoding(encoding):
    Path("program.wppl").write_text("var word = 'très'", encoding)
    assert files.read_decoded("program.wppl") == "var word = 'très'"
