"""`export` as a command, and as a function at hand in Python."""

import re

import numpy as np
import pytest

from benchmarks.peers import yoon, yoon_numpy
from rsa_exact import LimitError, RSAError, catalogue, export, load, symbol
from rsa_exact.exporter.language import LANGUAGES
from rsa_exact.support import quotas
from tests.exporter.cases import named

QUERY = "L1(scope | all-not)"


def test_the_command_writes_the_file_or_prints_it(cli, tmp_path):
    assert cli("export", "scope", QUERY, "--to", "r", "--out", tmp_path / "scope.R") == (0, "", "")
    assert (tmp_path / "scope.R").read_text() == cli("export", "scope", QUERY, "--to", "r").out


def test_the_rows_are_those_of_derive(cli):
    query = "S1(utterance | state, scope)"
    derived = cli("derive", "scope", query, "--format", "json").json
    exported = export("scope", query, to="stan").json()
    assert exported["rows"] == [row["values"] for row in derived["rows"]]
    assert exported["parameters"] == derived["parameters"]


def test_the_function_agrees_with_numpy_by_hand_and_broadcasts():
    speaker = export(yoon.model(), yoon.QUERY, to="js")
    np.testing.assert_allclose(speaker(**yoon_numpy.POINT), yoon_numpy.by_hand(**yoon_numpy.POINT), 1e-12)
    grid = speaker.log_predict(**yoon_numpy.POINT | {"alpha": [[1], [2]], "negation": [1, 2, 3]})
    assert grid.shape == (2, 3, 32)
    np.testing.assert_allclose(
        grid[1, 2], np.log(yoon_numpy.by_hand(**yoon_numpy.POINT | {"alpha": 2, "negation": 3}))
    )


def test_a_prior_may_be_zero_on_the_edge_of_its_domain():
    listener = export("scope", QUERY, p_inverse=symbol("p"))
    assert listener(alpha=0, p=[0, 1]).tolist() == [[1, 0], [0, 1]]
    with pytest.raises(RSAError, match="p is not a number, or an array that fits"):
        listener(alpha=[1, 2, 3], p=[0, 1])


@pytest.mark.parametrize(
    "parameters, message",
    [
        ({}, "alpha needs a value"),
        ({"alpha": 1, "beta": 1}, "unknown parameter beta"),
        ({"alpha": -1.0}, "outside the range"),
        ({"alpha": [1, np.nan]}, "cannot set alpha"),
        ({"alpha": np.inf}, "cannot set alpha"),
        ({"alpha": "high"}, "not a number"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(RSAError, match=message):
        export("scope", QUERY)(**parameters)


def test_bad_options_leave_the_file_as_it_was(tmp_path, monkeypatch):
    (out := tmp_path / "out").write_text("mine")
    for options, message in [({"to": "julia"}, "unknown language"), ({"name": "a; b"}, "cannot name")]:
        with pytest.raises(RSAError, match=message):
            export("scope", QUERY, out=out, **options)
    monkeypatch.setattr(quotas, "EXPORTED_CELLS", 10)
    with pytest.raises(LimitError):
        export("scope", QUERY, out=out)
    assert out.read_text() == "mine"


@pytest.mark.parametrize("to", LANGUAGES)
def test_labels_are_only_in_comments_and_rows(to):
    case = named("awkward")
    code = case.export(to).code
    assert code.isascii()
    assert not re.search(r"</|<!|\r" if to == "js" else r"\r", code)
    assert all(re.match(r"\s*(#|//|\{['\"]|list\(\")", line) for line in code.split("\n") if "Exit" in line)


def test_the_function_in_python_takes_the_models_names():
    case = named("awkward")
    listener = case.export("numpy")
    case.check([listener(**at) for at in case.points], [listener.log_predict(**at) for at in case.points])


@pytest.mark.parametrize("to", LANGUAGES)
def test_a_deep_recursion_is_a_loop(to):
    shallow, deep = (export("scope-qud", f"L{n}(state | all-not)", to=to).code for n in (10, 200))
    assert len(deep) < len(shallow) + 100


def test_every_catalogue_model_is_short():
    for name in catalogue.NAMES:
        assert len(export(name, catalogue.entry(name).query).code) < 12_000, name


def test_a_large_lexicon(tmp_path):
    meanings = np.random.default_rng(0).integers(1, 99, (120, 200)) / 100
    lines = [",".join(["utterance", *(f"s{i}" for i in range(200))])]
    lines += [",".join([f"u{i}", *map(str, row)]) for i, row in enumerate(meanings)]
    (tmp_path / "large.csv").write_text("\n".join(lines))
    model = load(tmp_path / "large.csv")
    speaker = (meanings / meanings.sum(1, keepdims=True)) ** 2
    speaker /= speaker.sum(0)
    np.testing.assert_allclose(export(model, "L1(state | u3)")(alpha=2), speaker[3] / speaker[3].sum(), 1e-12)
