import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rsa_exact import RSAError, load
from rsa_exact.support import files, quotas

COMMAND = [sys.executable, "-m", "rsa_exact"]
SCOPE = "derive", "scope", "L1(scope | all-not)"
HEAD = "from rsa_exact import Model\n"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and a pseudo-terminal")


def test_derive_as_json_and_csv(cli):
    printed = cli(*SCOPE, "--set", "alpha=1", "--digits", 3, "--format", "json").json
    assert (printed["parameters"], printed["terms"]) == ([], {})
    assert printed["rows"][0] == {"values": {"scope": "surface"}, "exact": "5/13", "decimal": "0.385"}
    assert cli(*SCOPE, "--set", "alpha=1", "--format", "csv").out.splitlines()[2] == "inverse,8/13,0.615385"


def test_models_lists_and_describes(cli):
    assert {"scope", "metaphor"} <= {
        entry["name"] for entry in cli("models", "--format", "json").json["models"]
    }
    assert cli("models", "scope", "--format", "json").json["latents"] == {"scope": ["surface", "inverse"]}
    assert "p_inverse=0.5" in cli("models", "scope").out


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("derive", "scpoe", "x"), 2, "did you mean scope"),
        (("models", "scpoe"), 2, "did you mean scope"),
        (("derive", "nowhere.csv", "x"), 2, "cannot read nowhere.csv"),
        (("derive", "scope"), 2, "QUERY"),
        ((*SCOPE, "--set", "aplha=1"), 2, "did you mean alpha"),
        ((*SCOPE, "--symbolic", "p_invers"), 2, "did you mean p_inverse"),
        ((*SCOPE, "--set", "alpha"), 2, "NAME=VALUE"),
        ((*SCOPE, "--set", "alpha=1", "--set", "alpha=2"), 2, "twice"),
        ((*SCOPE, "--set", "alpha=-1"), 2, "outside"),
        ((*SCOPE, "--set", "alpha=nan"), 2, "cannot set alpha"),
        ((*SCOPE, "--set", "p_inverse=half"), 2, "not a number"),
        ((*SCOPE, "--digits", 0), 2, "positive"),
        ((*SCOPE, "--format", "html"), 2, "html"),
        ((*SCOPE, "--sweep", "alpha=0:1"), 2, "START:STOP:COUNT"),
        ((*SCOPE, "--sweep", "p_inverse=0:1:3"), 2, "value for alpha"),
        ((*SCOPE, "--steps", "--format", "json"), 2, "for reading"),
        ((*SCOPE, "--digits", quotas.DIGITS + 1), 3, "digits"),
        ((*SCOPE, "--max-digits", quotas.NUMBER_DIGITS + 1), 3, "--max-digits"),
        ((*SCOPE, "--set", f"alpha=1e{quotas.TYPED_DIGITS}"), 3, "digits in"),
        ((*SCOPE, "--sweep", f"alpha=0:1:{quotas.SWEEP_POINTS + 1}"), 3, "points"),
        ((*SCOPE, "--sweep", "alpha=0:1e400:2"), 3, "end of a sweep"),
        (
            ("derive", "expensive-sweater", "prior(price, theta)", "--sweep", "alpha=0:1:9999"),
            3,
            "points x rows",
        ),
        (("derive", "scope", f"L{quotas.DEPTH + 1}(state | null)"), 3, "depth"),
        (("derive", "scope", "exp(exp(exp(99)))"), 3, "too large"),
    ],
)
def test_errors_and_limits(cli, arguments, status, words):
    outcome = cli(*arguments)
    assert outcome[:2] == (status, "") and words in outcome.err


def test_limits_on_files_and_formulas(cli, monkeypatch, tmp_path):
    (tmp_path / "large").write_bytes(b"12345")
    with pytest.raises(RSAError, match="past the limit of 4"):
        files.read_bytes(tmp_path / "large", 4)
    monkeypatch.setattr(quotas, "FORMULA_TERMS", 100)
    deep = "derive", "scope", "L9(state=0 | null)", "--format", "json"
    assert cli(*deep).status == 3
    assert cli(*deep, "--set", "alpha=2.5").json["rows"][0]["exact"] is None


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("model = (", 2, "model.py, line 1"),
        ("import sys\nsys.exit(0)", 2, "model.py, line 2"),
        ("other = 1", 2, "defines no `model`"),
        ("def model(): return 1", 2, "must be, or return, a Model"),
        ("def model(size): pass", 2, "no default for size"),
        (
            HEAD + "model = Model({'n': [0, 1]}, ['u'], lambda n: 1 / n)",
            2,
            "model.py, line 2: the meaning for n=0",
        ),
        (HEAD + "model = Model({'n': [0, 1]}, ['u'], lambda m: 1)", 2, "unknown variable m"),
        (HEAD + "model = Model({'n': range(10**9)}, ['u'], lambda: 1)", 3, "past the limit"),
    ],
)
def test_errors_in_a_python_file(cli, tmp_path, source, status, words):
    (tmp_path / "model.py").write_text(source)
    outcome = cli("derive", tmp_path / "model.py", "L1(n | u)")
    assert outcome.status == status and words in outcome.err


def test_a_model_function_gets_exact_keywords(tmp_path):
    source = (
        "def model(p=0.1, flag=True, word='a'): return Model({'x': [(p * 3, flag, word)]}, ['u'], lambda: 1)"
    )
    (tmp_path / "model.py").write_text(HEAD + source)
    assert str(list(load(tmp_path / "model.py", flag="false").prior())) == "[(0.3, False, 'a')]"


@pytest.mark.parametrize(
    ("module", "method", "extra"), [("matplotlib", "plot", "plot"), ("pandas", "to_pandas", "pandas")]
)
def test_a_missing_extra_says_what_to_install(monkeypatch, module, method, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(RSAError, match=rf"pip install .*\[{extra}]"):
        getattr(load("scope").prior(), method)()


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(path, data):
        path.touch()
        raise OSError(28, "No space left on device")

    files.write(tmp_path / "out", b"old")
    monkeypatch.setattr(Path, "write_bytes", fail)
    with pytest.raises(RSAError, match="No space"):
        files.write(tmp_path / "out", b"new")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out", b"old")]


def test_output_is_the_same_in_every_run_and_needs_no_heavy_library():
    script = """
import sys
from rsa_exact.cli import run
deep = ["derive", "metaphor", "L2(large | utterance)", "--symbolic", "p_whale", "--symbolic", "w_large"]
run([*deep, "--format", "json"])
run(["derive", "scope", "L1(scope | all-not)"])
assert "numpy" not in sys.modules
run(deep)
run(["derive", "scope-qud", "L1(qud | utterance)", "--set", "alpha=2.5", "--steps"])
assert not {"sympy", "scipy", "mpmath"} & set(sys.modules)
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second and b"where" in first


@posix
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *SCOPE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


@posix
def test_long_work_shows_progress_on_a_terminal_and_ctrl_c_ends_it(tmp_path):
    (tmp_path / "slow.py").write_text(
        HEAD + "import time\nmodel = Model({'n': [0]}, ['u'], lambda: time.sleep(99))"
    )
    screen, terminal = os.openpty()
    arguments = ["plot", tmp_path / "slow.py", "L1(n | u)", "--out", tmp_path / "out.png"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=terminal) as child:
        shown = b""
        while b"deriving L1" not in shown and select.select([screen], [], [], 30)[0]:
            shown += os.read(screen, 1000)
        child.send_signal(signal.SIGINT)
        assert child.wait(30) == -signal.SIGINT
    os.close(screen)
    os.close(terminal)
    assert b"deriving L1" in shown and [path.name for path in tmp_path.iterdir()] == ["slow.py"]
