"""A model file runs with its own neighbours, and leaves Python's imports as they were."""

import sys
from fractions import Fraction

import pytest

from rsa_exact import RSAError, load, prove

AT_THE_TOP = """
from rsa_exact import Model
from {} import WEIGHTS
model = Model({{"s": WEIGHTS}}, ["u"], lambda: True)
"""
IN_THE_FUNCTION = """
from __future__ import annotations
from dataclasses import dataclass
from rsa_exact import Model

def model():
    from {} import WEIGHTS

    @dataclass(frozen=True)
    class Thing:
        size: int

    return Model({{"s": WEIGHTS, "thing": [Thing(1)]}}, ["u"], lambda: True)
"""


@pytest.mark.parametrize("source", [AT_THE_TOP, IN_THE_FUNCTION])
@pytest.mark.parametrize("neighbour", ["its_priors", "its_package.priors"])
def test_each_file_imports_its_own_neighbours(source, neighbour, tmp_path, monkeypatch):
    for folder, weight in [("a", 1), ("b", 3)]:
        (tmp_path / folder / "its_package").mkdir(parents=True)
        (tmp_path / folder / "its_package" / "__init__.py").touch()
        (tmp_path / folder / f"{neighbour.replace('.', '/')}.py").write_text(
            f"WEIGHTS = {{0: 1, 1: {weight}}}"
        )
        (tmp_path / folder / "m.py").write_text(source.format(neighbour))
    monkeypatch.syspath_prepend(tmp_path / "a")  # as the working folder often is
    a, b, path = tmp_path / "a" / "m.py", tmp_path / "b" / "m.py", list(sys.path)
    try:
        assert [load(file).query("prior(s=1)") for file in (a, b, a)] == [Fraction(n, 4) for n in (2, 3, 2)]
        assert prove(b, "prior(s=1) == other.prior(s=1)", others={"other": a}).verdict == "refuted"
        assert sys.path == path and sys.modules[neighbour].WEIGHTS == {0: 1, 1: 1}
    finally:
        for name in [name for name in sys.modules if name.startswith("its_")]:
            del sys.modules[name]


def test_a_bad_argument_of_the_model_is_placed_in_the_file(tmp_path):
    (path := tmp_path / "m.py").write_text(
        'from rsa_exact import Model\nmodel = Model({"s": {0: -1}}, ["u"], len)'
    )
    with pytest.raises(RSAError, match=r"m\.py, line 2: the prior of s=0 is negative"):
        load(path)
