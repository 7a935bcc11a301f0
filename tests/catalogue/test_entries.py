import shlex
from fractions import Fraction

import pytest

from rsa_exact import RSAError, catalogue, load, symbol
from rsa_exact.distributions.context import EdgeError
from rsa_exact.loading.load import keywords_of

SMALL = {"comparison-class": {"bins": 1}}
NUMERIC = [
    (name, keyword)
    for name in catalogue.LITERATURE
    for keyword, default in keywords_of(catalogue.entry(name).model).items()
    if not isinstance(default, str) and keyword not in ("n", "bins")
]


def outcome(source, query):
    try:
        return source.query(query).decimals(20)
    except RSAError as error:
        return type(error)


@pytest.mark.parametrize(("name", "keyword"), NUMERIC)
def test_a_symbolic_keyword_gives_the_numbers_of_a_set_one(name, keyword):
    query, settings = catalogue.entry(name).query, SMALL.get(name, {})
    symbolic = load(name, **settings, **{keyword: symbol(keyword)})
    formulas = symbolic.query(query)
    inside = Fraction(-3, 10) if keyword == "mean" else Fraction(3, 10)
    for value, alpha in [(inside, Fraction(5, 2)), (0, 2), (1, 0)]:
        point = {keyword: value, "alpha": alpha}
        expected = outcome(load(name, **settings, **point), query)
        assert outcome(symbolic.subs(**point), query) == expected
        try:
            assert formulas.subs(**point).decimals(20) == expected
        except EdgeError:
            assert value != inside


@pytest.mark.parametrize(
    ("name", "option", "message"),
    [
        ("knowledge", "--set words=numeral", "did you mean numerals"),
        ("reference-game", "--set salience=2", "uniform, measured"),
        ("overinformative", "--symbolic link", "link is a word"),
        ("scalar", "--symbolic n", "cannot be symbolic"),
        ("scalar", "--set n=0", "positive integer"),
        ("comparison-class", "--set bins=3/2", "positive integer"),
        ("overinformative", "--set size=2", "outside the range (0, 1)"),
        ("disjunction", "--set beta=-1", "outside the range"),
        ("irony", "--set w_ok=-1", "negative"),
    ],
)
def test_bad_keywords(cli, name, option, message):
    status, _, error = cli("derive", name, catalogue.entry(name).query, *option.split())
    assert status == 2
    assert message in error
    assert ".py" not in error


def test_a_size_past_the_limit_is_refused(cli):
    assert cli("derive", "comparison-class", "L1(comparison | tall)", "--set", "bins=1000000").status == 3


@pytest.mark.parametrize("name", catalogue.LITERATURE)
def test_what_models_suggests_runs(cli, name):
    lines = dict(line.split("  ", 1) for line in cli("models", name).out.splitlines())
    command = shlex.split(lines["try"])[1:] + lines["its settings"].split()
    rows = cli(*command, "--format", "json").json["rows"]
    assert sum(float(row["decimal"]) for row in rows) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("name", catalogue.LITERATURE)
def test_plot(cli, name, tmp_path):
    options = [f"--set={key}={value}" for key, value in SMALL.get(name, {}).items()]
    assert cli("plot", name, catalogue.entry(name).query, *options, "--out", tmp_path / "p.svg").status == 0
    assert "<svg" in (tmp_path / "p.svg").read_text()
