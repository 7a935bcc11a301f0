"""Figures show the numbers, and nothing in them is covered, cut or unnamed."""

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from rsa_exact import Model, RSAError, load, plot, prove, symbol
from rsa_exact.model.recursion import Recursion

LONG = "L1(state=1, scope=inverse | all-not) + L1(state=0, scope=inverse | all-not) > 5/8"


def wordy():
    states = [
        f"{word} WIDE WORDS MAKE A LABEL THAT IS MUCH TOO LONG FOR ANY ONE LINE OF A FIGURE" for word in "ABC"
    ]
    return Model({"state": states}, states, lambda utterance, state: utterance <= state), states[0]


FIGURES = {
    "claim": lambda: prove(load("scope"), LONG).plot(),
    "curves": lambda: load("metaphor").query("L1(large, graceful, majestic | whale)").plot(),
    "long curves": lambda: wordy()[0].L1(wordy()[1]).plot(),
    "long bars": lambda: wordy()[0].L1(wordy()[1]).plot(alpha=1),
    "heat map": lambda: wordy()[0].query("L1(state | utterance)").plot(alpha=1),
    "many curves": lambda: load("hyperbole").query("L1(price, affect | 50)").plot(),
}


@pytest.mark.parametrize("kind", FIGURES)
def test_nothing_is_covered_cut_or_unnamed(kind):
    figure = FIGURES[kind]()
    FigureCanvasAgg(figure).draw()
    axes = figure.axes[0]
    assert axes.get_xlabel() and axes.get_ylabel() and figure.get_suptitle()
    assert not axes.get_legend() and not (axes.lines and axes.texts)
    for artist in [*figure.legends, *figure.texts, axes.xaxis.label, axes.yaxis.label]:
        box = artist.get_window_extent()
        assert not box.overlaps(axes.bbox)
        assert all(figure.bbox.contains(*corner) for corner in box.corners())


def test_a_claim_is_titled_whole_and_its_crossovers_are_named():
    figure = FIGURES["claim"]()
    assert figure.get_suptitle().replace("\n", " ").endswith(LONG)
    assert figure.legends[0].texts[-1].get_text() == "alpha = 0.710758... and 3.73672..."


def test_each_kind_of_figure_shows_the_numbers():
    scope = load("scope")
    axes = scope.subs(alpha=1).query("L1(scope | all-not)").plot().axes[0]
    assert [bar.get_height() for bar in axes.patches] == pytest.approx([5 / 13, 8 / 13])
    axes = scope.query("L1(state | utterance)").plot(alpha=1).axes[0]
    assert axes.images[0].get_array()[1].tolist() == pytest.approx([9 / 13, 4 / 13, 0])
    figure = scope.query("L1(scope | all-not)").plot(alpha=[0, 1])
    assert figure.axes[0].lines[1].get_ydata() == pytest.approx([2 / 3, 8 / 13])
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(RSAError, match="one free parameter"):
        load("scope", p_inverse=symbol("p_inverse")).query("L1(scope | all-not)").plot()


def test_half_a_claim_is_complained_of_as_a_claim():
    with pytest.raises(RSAError, match="cannot read the claim"):
        plot("scope", "L1(scope=inverse | all-not) >")


def test_a_large_model_is_drawn_without_its_exact_numbers(monkeypatch):
    model = Model({"s": range(150)}, range(150), lambda utterance, s: (1 + utterance * s % 97) / 100)
    monkeypatch.setattr(Recursion, "listener", None)
    points, heights = plot(model, "L1(s=3 | 1)").axes[0].lines[0].get_data()
    assert heights[0] == pytest.approx(float(model.subs(alpha=points[0]).L1(1).decimals(9)[3]))
