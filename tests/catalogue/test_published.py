from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from docs import catalogue as page
from rsa_exact import catalogue, load

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("figure", page.FIGURES, ids=lambda figure: figure["model"])
def test_published_values(figure):
    for row, _, _, gap in page.compared(figure):
        assert gap <= max(Fraction(figure["tolerance"]), Fraction(1, 10**19)), row


def test_every_published_model_has_figures():
    assert {figure["model"] for figure in page.FIGURES} == {*catalogue.LITERATURE, "exhaustivity"}


def test_the_pages_are_current():
    for path, text in page.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run python docs/catalogue.py"


def test_social_meaning_example():
    query = "S1(in | competence=competent, warmth=friendly)"
    assert round(load(ROOT / "examples/social_meaning.py", alpha=6).query(query) * 100) == 69
    before_journalists = load(ROOT / "examples/social_meaning.py", alpha=6, p_competent=0.4, p_aloof=0.5)
    assert before_journalists.query(query) < 0.5


def test_incremental_example():
    model = load(ROOT / "examples/incremental.py", alpha=1)
    assert model.L1("red", before="")["red-hat"] == sympy.Rational(7, 11)
    first, second = (model.S1(referent="red-dress", before=before) for before in ("", "red"))
    assert first["dress"] == sympy.Rational(3, 7)
    assert first["red"] * second["dress"] == sympy.Rational(8, 21)
    assert model.S1(referent="blue-dress", before="red")["object"] == sympy.Rational(1, 2)
