"""Each language's output, run in the real thing, against certified values."""

import csv
import itertools
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rsa_exact import export
from tests.exporter.cases import AWKWARD, MAKERS, ROOT, named


def output(*command, folder=None):
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def module(case, to, folder):
    case.export(to, out=folder / "out.py")
    return runpy.run_path(str(folder / "out.py"))


@pytest.mark.filterwarnings("error", "ignore:invalid value encountered in log")
@pytest.mark.parametrize("name", MAKERS)
def test_numpy(name, tmp_path):
    case = named(name)
    found = module(case, "numpy", tmp_path)
    functions = found["predict"], found["log_predict"]
    case.check(*([function(**point) for point in case.points] for function in functions))
    arrays = {key: [point[key] for point in case.points] for key in case.points[0]}
    case.check(*(np.atleast_2d(function(**arrays)) for function in functions))
    assert found["ROWS"] == case.export("numpy").rows


@pytest.mark.parametrize("name", ["knowledge", "a symbolic prior", "deep", "webppl", "metaphor"])
def test_jax_and_its_gradients(name, tmp_path):
    jax = pytest.importorskip("jax")
    case = named(name)
    found = module(case, "jax", tmp_path)

    @jax.jit
    def all_of(point):
        return (
            found["predict"](**point),
            found["log_predict"](**point),
            jax.jacrev(lambda p: found["predict"](**p))(point),
        )

    numbers, logs, gradients = zip(*map(all_of, case.points))
    case.check(numbers, logs)
    assert all(np.isfinite(slopes).all() for gradient in gradients for slopes in gradient.values())
    point, predict = case.points[1], case.export("numpy").predict
    for key, value in point.items():
        slopes = (predict(**point | {key: value + 1e-6}) - predict(**point | {key: value - 1e-6})) / 2e-6
        np.testing.assert_allclose(gradients[1][key], slopes, atol=1e-6)


@needs("node")
def test_javascript(tmp_path):
    script = ["const texts = (f, points) => points.map((point) => f(point).map(String));"]
    for place, case in enumerate(map(named, MAKERS)):
        case.export("js", out=tmp_path / f"{place}.js")
        script.append(f"""{{
            const code = require("./{place}.js"), points = {json.dumps(case.points)};
            const results = [code.predict, code.log_predict].map((f) => texts(f, points));
            console.log(JSON.stringify([code.ROWS, ...results]));
        }}""")
    (tmp_path / "all.js").write_text("\n".join(script))
    lines = output("node", tmp_path / "all.js").rstrip().split("\n")
    for case, line in zip(map(named, MAKERS), lines, strict=True):
        rows, numbers, logs = json.loads(line)
        case.check(numbers, logs)
        assert rows == case.export("js").rows


@needs("Rscript")
def test_r(tmp_path):
    script = ['show <- function(x) cat(sprintf("%.17g", x), "\\n")', "log <- exp <- array <- stop"]
    for place, case in enumerate(map(named, MAKERS)):
        exported = case.export("r", out=tmp_path / f"{place}.R")
        script += [f'source("{place}.R")', f"stopifnot(nrow(rsa$rows) == {len(exported.rows)})"]
        for function in ("predict", "log_predict"):
            script += [f"show(rsa${function}({', '.join(map(str, at.values()))}))" for at in case.points]
        if case is named("awkward"):
            points = [[ord(character) for character in label] for label in AWKWARD]
            script.append(f'labels <- unique(rsa$rows[["for"]]); stopifnot(length(labels) == {len(points)})')
            script += [f"stopifnot(utf8ToInt(labels[{n}]) == c{tuple(p)})" for n, p in enumerate(points, 1)]
    (tmp_path / "all.R").write_text("\n".join(script))
    lines = iter(output("Rscript", "all.R", folder=tmp_path).splitlines())
    for case in map(named, MAKERS):
        case.check(*([next(lines).split() for _ in case.points] for _ in range(2)))


IN_STAN = ["scope-qud", "knowledge", "expensive-book", "signed", "deep", "one number", "webppl", "awkward"]
IN_STAN += ["gamma", "no parameter", "tiny", "random 13"]
needs_stan = pytest.mark.skipif("CMDSTAN" not in os.environ, reason="CMDSTAN names no copy of CmdStan")


@needs_stan
def test_stan_accepts_every_file(tmp_path):
    for case in map(named, MAKERS):
        case.export("stan", out=tmp_path / "rsa.stan")
        output(f"{os.environ['CMDSTAN']}/bin/stanc", tmp_path / "rsa.stan")


@needs_stan
def test_stan_and_the_hierarchical_example(tmp_path):
    """One program has the example and all the cases, since compiling it is slow."""
    example, program = ROOT / "examples" / "hierarchical", tmp_path / "fit"
    speaker = tmp_path / "speaker.stanfunctions"
    export("reference-game", "S1(utterance | referent)", to="stan", name="speaker", out=speaker)
    includes, lines, size = ["#include speaker.stanfunctions"], [], 0
    for place, case in enumerate(map(named, IN_STAN)):
        case.export("stan", name=f"m{place}", out=tmp_path / f"m{place}.stanfunctions")
        includes.append(f"#include m{place}.stanfunctions")
        for function, point in itertools.product(["predict", "log_predict"], case.points):
            start, size = size + 1, size + case.logs.shape[1]
            lines.append(
                f"found[{start}:{size}] = m{place}_{function}({', '.join(map(str, point.values()))});"
            )
    text = (example / "fit.stan").read_text().replace(includes[0], "\n".join(includes))
    before = f"transformed data {{ vector[{size}] found; {' '.join(lines)} }}"
    text = text.replace("\nparameters {", f"\n{before}\nparameters {{")
    program.with_suffix(".stan").write_text(f"{text}generated quantities {{ vector[{size}] shown = found; }}")
    (tmp_path / "data.json").write_text(output(sys.executable, example / "simulate.py"))

    cmdstan = Path(os.environ["CMDSTAN"])
    compilers = [f"CXX={path}" for path in cmdstan.parent.glob("*-conda-*-c++")]  # its libraries need its own
    output("make", "O=0", *compilers, f"STANCFLAGS=--include-paths={tmp_path}", program, folder=cmdstan)
    sample = "sample num_warmup=150 num_samples=150 random seed=1 data file=data.json output sig_figs=17"
    output(program, *sample.split(), folder=tmp_path)
    lines = (tmp_path / "output.csv").read_text().splitlines()
    draws = list(csv.DictReader(line for line in lines if not line.startswith("#")))

    assert 0.3 < np.mean([float(draw["mu"]) for draw in draws]) < 1.1
    assert np.std([float(draw["mu"]) for draw in draws]) < 0.3  # its prior has 1
    shown = iter(value for column, value in draws[0].items() if column.startswith("shown"))
    for case in map(named, IN_STAN):
        case.check(*np.fromiter(shown, float, 2 * case.logs.size).reshape(2, *case.logs.shape))
