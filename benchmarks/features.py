"""Each feature on models of several shapes: in Python, warm / by the command line, whole process."""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import HERE, RSA_EXACT, Figure, duration, process, seconds
from benchmarks.peers import shapes
from rsa_exact import check, load, prove, verify
from rsa_exact.render.answers import answer_json
from rsa_exact.render.plots import image_bytes

FILE = HERE / "peers" / "shapes.py"
SHAPES = {
    "textbook": "3 x 3",
    "ten times": "30 x 30",
    "dense": "60 x 60",
    "sparse": "300 x 300",
    "many latents": "6 x 6, 243 settings",
    "deep": "4 x 4, L10",
}


def figures():
    with tempfile.TemporaryDirectory() as folder:
        times = {shape: dict(timed(shape, Path(folder))) for shape in SHAPES}
    for feature in times["textbook"]:
        yield Figure(feature, "; ".join(f"{shape} {times[shape][feature]}" for shape in SHAPES))
    yield Figure("the shapes", "; ".join(f"{shape}: {size}" for shape, size in SHAPES.items()))
    program = HERE.parent / "examples" / "scope.wppl"
    in_python = seconds(lambda: load(program).query('pragmaticListener(scope | "all-not")'))
    yield Figure(
        "run (the group webppl has more)", pair(in_python, process([*RSA_EXACT, "run", program]).seconds)
    )


def timed(shape, folder):
    depth = 10 if shape == "deep" else 1
    query, alphas = f"L{depth}(state | u0)", np.linspace(0, 10, 1000)
    state = 5 if shape == "many latents" else 0
    claim = f"L{min(depth, 2)}(state={state} | u0) > 1/10000"
    ranges = ["--for", "alpha < 3"]
    results, certificate = folder / "results.json", folder / "certificate.json"

    def fresh(**settings):
        return shapes.model(shape).subs(**settings)

    values = fresh(alpha=2.5).query(query).decimals(15)
    results.write_text(json.dumps({state: float(value) for state, value in values.items()}))
    jobs = {
        "derive, alpha set": (
            lambda: answer_json(fresh(alpha=2.5).query(query).cells),
            ["derive", query, "--set", "alpha=2.5"],
        ),
        "derive, alpha symbolic": (lambda: answer_json(fresh().query(query).cells), ["derive", query]),
        "steps": (lambda: fresh().steps(query).text(), ["derive", query, "--steps"]),
        "sweep, 1,000 points": (
            lambda: fresh().query(query).sweep(alpha=alphas),
            ["derive", query, "--sweep", "alpha=0:10:1000"],
        ),
        "plot": (
            lambda: image_bytes(fresh().query(query).plot(), "png"),
            ["plot", query, "--out", folder / "plot.png"],
        ),
        "prove, alpha < 3 (deep: L2)": (
            lambda: prove(fresh(), claim, ranges[1]),
            ["prove", claim, *ranges, "--certificate", certificate],
        ),
        "check": (
            lambda: check(fresh(), claim, certificate, ranges[1]),
            ["check", claim, certificate, *ranges],
        ),
        "verify": (
            lambda: verify(fresh(alpha=2.5), query, results),
            ["verify", query, results, "--set", "alpha=2.5"],
        ),
    }
    for feature, (work, (command, *arguments)) in jobs.items():
        run = process([*RSA_EXACT, command, FILE, *arguments, "--set", f"shape={shape}"], repeats=1)
        yield feature, pair(seconds(work, repeats=2 if run.seconds < 2 else 1), run.seconds)


def pair(in_python, by_command):
    return f"{duration(in_python)} / {duration(by_command)}"
