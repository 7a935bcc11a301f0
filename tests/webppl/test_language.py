"""The language and its library. In expressions.txt, each value is the one that WebPPL 0.9.15 gives."""

import json
import os
import random
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

from rsa_exact.webppl.program import Program

LINES = Path(__file__).with_name("expressions.txt").read_text(encoding="utf-8").splitlines()
CASES = [(line, json.loads(after[2:])) for line, after in pairwise(LINES) if after.startswith("= ")]
EXAMPLE = Path(__file__).parents[2] / "examples" / "scope.wppl"
needs_webppl = pytest.mark.skipif("WEBPPL" not in os.environ, reason="WEBPPL names no copy of WebPPL")


def displaying(expressions):
    return "".join(f"display(JSON.stringify([{expression}]));\n" for expression in expressions)


def ours(text):
    return [json.loads(shown.content)[0] for shown in Program(text).run().shown]


def webppl_command(program):
    return ["node", Path(os.environ["WEBPPL"], "webppl"), program]


def webppls(text, folder):
    (folder / "p.wppl").write_text(text + "''", encoding="utf-8")
    command = webppl_command(folder / "p.wppl")
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=True)
    return [json.loads(line)[0] for line in done.stdout.splitlines() if line.startswith("[")]


def close(a, b):
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(close, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return list(a) == list(b) and all(map(close, a.values(), b.values()))
    if {type(a), type(b)} <= {int, float}:
        return abs(a - b) < 1e-9
    return type(a) is type(b) and a == b


@pytest.mark.parametrize(("expression", "expected"), CASES, ids=[expression[:40] for expression, _ in CASES])
def test_expression(expression, expected):
    (found,) = ours(displaying([expression]))
    assert close(found, expected), found


@needs_webppl
def test_the_recorded_values_are_webppls(tmp_path):
    found = webppls(displaying(expression for expression, _ in CASES), tmp_path)
    assert close(found, [expected for _, expected in CASES])


@needs_webppl
def test_the_example_agrees_with_webppl(tmp_path):
    model = EXAMPLE.read_text(encoding="utf-8").rpartition("viz")[0]
    text = model + displaying(['pragmaticListener("all-not")', 'speaker(0, "surface")'])
    assert close(ours(text), webppls(text, tmp_path))


def random_function(rng):
    """Declarations, branches, closures and draws in any order, which is where scopes are subtle."""

    def expression(depth):
        if depth == 0:
            return rng.choice(["a", "b", "c", "1", "2"])
        x, y, z = (expression(rng.randrange(depth)) for _ in range(3))
        forms = [f"({x} + {y})", f"idF({x})", f"({x} > {y} ? {z} : 3)", f"({x} && {y})", "g()"]
        return rng.choice([*forms, f"(flip(0.25) ? {x} : {y})", f"[{x}, {y}][1]"])

    def statement(depth):
        x = expression(rng.randrange(3))
        forms = [f"var {name} = {x};" for name in "abc"] + [
            f"var g = function() {{ {expression(0)} }};",
            f"{x};",
        ]
        if depth:
            forms += [f"if ({x} > 1) {{ {block(depth - 1)} }} else {{ {block(depth - 1)} }}"]
            forms += [f"if ({x} > 2) {{ {block(depth - 1)} return {expression(1)}; }}"]
        return rng.choice(forms)

    def block(depth):
        return " ".join(statement(depth) for _ in range(rng.randrange(1, 4)))

    body = f"{block(1)} {block(1)} [a, b, c, g()]"
    return f"Infer(function() {{ apply(function(a, b, c, g) {{ {body} }}, [1, 2, 4, constF(8)]) }})"


@needs_webppl
def test_random_functions_agree_with_webppl(tmp_path):
    rng = random.Random(0)
    functions = [random_function(rng) for _ in range(25)]
    for function, found in zip(functions, webppls(displaying(functions), tmp_path), strict=True):
        assert close(ours(displaying([function])), [found]), function
