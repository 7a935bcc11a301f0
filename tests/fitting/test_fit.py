"""Fits against likelihoods that are written out here, and integrals by other rules."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, optimize, stats

from benchmarks.peers import yoon, yoon_numpy
from rsa_exact import Model, RSAError, fit, load, symbol

EXAMPLES = Path(__file__).parents[2] / "examples"
GAME = EXAMPLES / "qing_franke"
BOTH = "L1(referent | utterance)", GAME / "heard.csv", "S1(utterance | referent)", GAME / "said.csv"
HEARER, SCOPE = ("reference-game", "L1(referent | utterance)"), ("scope", "L1(scope | all-not)")


def blue(square, circle, green=0):
    referents = ["blue-square", "blue-circle", "green-square"]
    return pd.DataFrame({"utterance": "blue", "referent": referents, "count": [square, circle, green]})


def readings(inverse, surface):
    return pd.DataFrame({"scope": ["inverse", "surface"], "count": [inverse, surface]})


def square_of_blue(alpha):
    return 0.5 / (0.5 + 1 / (1 + 2.0**alpha))


def log_blue(alpha, square=115, circle=65):
    return square * np.log(square_of_blue(alpha)) + circle * np.log1p(-square_of_blue(alpha))


def log_game(alpha, c):
    """Each speaker chooses between a colour and a shape."""
    square, circle, green = (1 / (1 + np.exp(alpha * (c + k * math.log(2)))) for k in (0, 1, -1))
    after_blue = 30 * square / (30 * square + 71 * circle)
    after_square = 30 * (1 - square) / (30 * (1 - square) + 139 * (1 - green))
    pairs = (
        (square, 63, 81),
        (circle, 9, 135),
        (green, 119, 25),
        (after_blue, 115, 65),
        (after_square, 62, 117),
    )
    return sum(yes * np.log(p) + no * np.log1p(-p) for p, yes, no in pairs)


def lengths(short, long, cost=None, **options):
    model = Model(
        world={"state": [0]},
        utterances=["short", "long"],
        meaning=lambda state: True,
        cost={"long": symbol("k") if cost is None else cost},
    )
    data = pd.DataFrame({"utterance": ["short", "long"], "count": [short, long]})
    return fit(model, "S1(utterance | state=0)", data, **options)


def test_one_parameter_has_its_closed_form_and_its_interval():
    found = fit(*HEARER, blue(115, 65))
    assert found.certified and found.best == approx({"alpha": math.log2(2 * 115 / 65 - 1)}, 1e-14)
    assert found.log_likelihood == approx(log_blue(found.best["alpha"]), 1e-13)
    (ends,) = found.intervals["alpha"]
    assert 2 * (found.log_likelihood - log_blue(np.array(ends))) == approx(
        [stats.chi2(1).ppf(0.95)] * 2, 1e-4
    )
    assert [found.aic, found.bic] == approx([k - 2 * found.log_likelihood for k in (2, math.log(180))])


@pytest.mark.parametrize(
    ("model", "data", "optima", "edges"),
    [
        (SCOPE, readings(80, 50), [1, 3], []),
        (SCOPE, readings(61, 39), [1.2513612865, 2.5375976976], []),
        (SCOPE, readings(80, 20), [0, math.inf], ["alpha"]),
        (HEARER, blue(50, 50), [0], ["alpha"]),
        (HEARER, blue(60, 0), [math.inf], ["alpha"]),
        (HEARER, blue(10**12, 1), [math.log2(2e12 - 1)], []),
    ],
)
def test_every_optimum_is_proved(model, data, optima, edges):
    found = fit(*model, data)
    assert found.certified and found.edges == edges
    assert [point["alpha"] for point in found.optima] == approx(optima, 1e-9)


def test_a_tie_is_proved_where_items_differ_in_their_prior():
    def height(alpha):
        low, high = 1 / (1 + 3.0**-alpha), 1 / (1 + (2 / 3) ** alpha)
        odds = np.array([1, 3 / 7]) * 2 * high / low
        return [80, 39] @ np.log(odds) - [130, 100] @ np.log1p(odds)

    data = pd.concat([readings(80, 50).assign(p_inverse=0.5), readings(39, 61).assign(p_inverse=0.3)])
    found = fit(*SCOPE, data)
    best = [optimize.minimize_scalar(lambda x: -height(x), bounds=ends).x for ends in ((1, 1.8), (1.9, 3))]
    assert found.certified and [point["alpha"] for point in found.optima] == approx(best, 1e-4)


def test_a_near_tie_is_not_proved_to_be_one():
    """The heights of the two hills differ in the 50th digit."""
    x = symbol("x")
    prior = {"a": 1 + 2 * (x - 2) ** 2, "b": 2, "c": 2 + x / 10**50}
    model = Model({"state": prior}, ["u"], lambda: True)
    data = pd.DataFrame({"state": ["a", "b", "c"], "count": [10, 9, 11]})
    found = fit(model, "L0(state | u)", data, domain="1/2 < x < 4")
    assert not found.certified or found.optima == [{"x": approx(2 + 0.5**0.5)}]


def test_without_time_for_the_proof_it_is_not_claimed():
    found = fit(*SCOPE, readings(80, 50), timeout=1e-9)
    assert not found.certified and "not proved" in str(found) and "--timeout" in str(found)
    assert [point["alpha"] for point in found.optima] == approx([1, 3], 1e-6)


def test_what_the_data_do_not_fix():
    product = lengths(70, 30)
    assert (product.unidentified, product.edges) == (["alpha", "k"], [])
    assert product.best["alpha"] * product.best["k"] == approx(math.log(7 / 3))
    assert product.aic == approx(2 - 2 * product.log_likelihood)
    assert lengths(99, 1, domain="0 < alpha < 1, 0 < k < 1").edges == ["alpha", "k"]
    assert lengths(30, 0).best["alpha"] == math.inf
    flat = fit(*HEARER, pd.DataFrame({"utterance": ["green"], "referent": ["green-square"]}))
    assert flat.unidentified == ["alpha"] and not flat.certified
    said = {
        "referent": ["blue-circle"] * 2 + ["green-square"] * 2,
        "utterance": ["blue", "circle", "green", "square"],
    }
    idle = fit(
        GAME / "model.py", BOTH[2], pd.DataFrame(said | {"count": [60, 40, 40, 60]}), domain="-1 < c < 1"
    )
    assert (idle.edges, idle.unidentified) == (["alpha"], ["c"])


@pytest.mark.parametrize(
    ("times", "prior", "density"),
    [
        (1, "uniform(0, 10)", stats.uniform(0, 10).pdf),
        (10_000, "uniform(0, 10)", stats.uniform(0, 10).pdf),
        (1, "gamma(0.5, 2)", stats.gamma(0.5, scale=2).pdf),
        (1, "normal(0, 2)", stats.halfnorm(0, 2).pdf),
        (1, "lognormal(1, 0.5)", stats.lognorm(0.5, scale=math.e).pdf),
        (1, "exponential(2)", stats.expon(scale=0.5).pdf),
        (1, "beta(2, 3)", stats.beta(2, 3).pdf),
    ],
)
def test_the_posterior_in_one_parameter(times, prior, density):
    found = fit(*HEARER, blue(115 * times, 65 * times), priors={"alpha": prior})

    def integral(power, upto=12):
        def weight(x):
            return x**power * density(x) * math.exp(times * log_blue(x) - found.log_likelihood)

        cuts = [x for x in (1, 1.3, 1.344, 1.39) if x < upto]
        return integrate.quad(weight, 0, upto, points=cuts or None, epsabs=1e-13, epsrel=1e-10)[0]

    marginal, total = found.posterior["alpha"], integral(0)
    assert found.log_evidence == approx(found.log_likelihood + math.log(total), abs=1e-8)
    assert marginal.mean == approx(integral(1) / total, 1e-8)
    assert [integral(0, end) / total for end in (marginal.lower, marginal.upper)] == approx(
        [0.025, 0.975], 1e-5
    )


def test_both_of_two_needles_are_integrated():
    found = fit(*SCOPE, readings(8_000_000, 5_000_000), domain="0 < alpha < 10")
    (first, second), marginal = found.intervals["alpha"], found.posterior["alpha"]
    widths = np.ptp([first, second], 1)
    assert marginal.mean == approx(widths @ [1, 3] / widths.sum(), 1e-3)


def test_a_thin_ridge_is_followed():
    """Given the product, alpha has the density 1/alpha."""
    found = lengths(7_000, 3_000, domain="0 < alpha < 10, 0 < k < 5")
    products = np.linspace(0.6, 1.1, 2001)
    weights = np.exp(-3_000 * products - 10_000 * np.log1p(np.exp(-products)) - found.log_likelihood)
    total = integrate.simpson(weights * np.log(50 / products), x=products)
    assert found.log_evidence == approx(found.log_likelihood + math.log(total / 50), abs=1e-7)
    assert found.posterior["alpha"].mean == approx(
        integrate.simpson(weights * (10 - products / 5), x=products) / total
    )


def test_qing_and_franke_against_numpy():
    found = fit(GAME / "model.py", *BOTH, domain="0 < alpha < 10, -4 < c < 4")
    best = optimize.minimize(lambda x: -log_game(*x), [2, 0], method="Nelder-Mead", tol=1e-10)
    assert list(found.best.values()) == approx(best.x, 1e-6) and not found.certified
    alpha, c = np.meshgrid(np.linspace(1, 4.5, 351), np.linspace(-0.3, 0.7, 201))
    weights = np.exp(log_game(alpha, c) + best.fun)
    assert found.log_evidence == approx(math.log(weights.sum() * 0.01 * 0.005 / 80) - best.fun, abs=1e-9)
    assert [x.mean for x in found.posterior.values()] == approx(
        [np.average(x, weights=weights) for x in (alpha, c)], 1e-9
    )


def test_three_parameters_against_numpy():
    counts = {"blue": 4_000, "square": 5_600, "green": 100}, {"blue": 900, "circle": 9_000}
    rows = [
        (referent, *row)
        for referent, said in zip(["blue-square", "blue-circle"], counts)
        for row in said.items()
    ]
    data = pd.DataFrame(rows, columns=["referent", "utterance", "count"])
    found = fit(GAME / "model.py", BOTH[2], data, domain="0 < alpha < 10, -4 < c < 4", lapse=True)
    axes = np.linspace(2.3, 3.5, 61), np.linspace(0.04, 0.2, 61), np.linspace(0.002, 0.03, 61)
    alpha, c, lapse = np.meshgrid(*axes)
    square, circle = (1 / (1 + np.exp(alpha * (c + k * math.log(2)))) for k in (0, 1))
    chances = square, 1 - square, 0, circle, 1 - circle
    logs = sum(n * np.log((1 - lapse) * p + lapse / 4) for n, p in zip(data["count"], chances))
    volume = np.exp(logs - logs.max()).sum() * math.prod(axis[1] - axis[0] for axis in axes)
    assert found.log_evidence == approx(logs.max() + math.log(volume / 80), abs=1e-8)


def test_five_parameters_are_recovered():
    speaker = yoon_numpy.by_hand(**yoon_numpy.POINT).reshape(4, -1)
    counts = np.random.default_rng(1).multinomial(10**6, speaker).ravel()
    cells = pd.MultiIndex.from_product([range(4), yoon_numpy.PERCENT], names=["state", "utterance"])
    found = fit(yoon.model(), yoon.QUERY, pd.DataFrame({"count": counts}, cells))
    assert found.best == approx(yoon_numpy.POINT, 0.05)
    assert found.log_likelihood == approx(counts @ np.log(yoon_numpy.by_hand(**found.best)), 1e-12)
    assert found.posterior is None and "Stan" in str(found)


def test_a_lapse_rate_is_fitted_or_fixed():
    assert fit(*HEARER, blue(115, 65, 3), lapse=True).best["lapse"] == approx(3 * 3 / 183)
    assert fit(*HEARER, blue(115, 65), lapse=True).edges == ["lapse"]
    fixed = fit(*HEARER, blue(115, 65, 3), lapse=0.3)
    assert fixed.certified and 0.7 * square_of_blue(fixed.best["alpha"]) + 0.1 == approx(0.9 * 115 / 180)


def test_ratings_are_fitted_by_least_squares():
    data = pd.DataFrame({"utterance": "blue", "referent": "blue-square", "slider": [60, 70, 74, None]})
    found = fit("reference-game", "100 * L1(referent | utterance)", data, ratings="slider")
    assert found.certified and square_of_blue(found.best["alpha"]) == approx(0.68)
    assert found.log_likelihood == approx(stats.norm(68, np.std([60, 70, 74])).logpdf([60, 70, 74]).sum())
    assert found.json()["left_out"]["empty"] == 1
    with pytest.warns(UserWarning, match=r"above 1.*100 \* L1"):
        fit(*HEARER, data, ratings="slider")


def test_a_column_sets_a_keyword(tmp_path):
    (tmp_path / "m.py").write_text("from rsa_exact import load\ndef model(n): return load('scalar', n=n)")
    data = pd.DataFrame({"n": [2, 2, 3, 3], "state": [1, 2, 1, 3], "count": [30, 10, 17, 4]})
    found = fit(tmp_path / "m.py", "L1(state | some)", data)
    apart = [
        fit("scalar", "L1(state | some)", rows.drop(columns="n"), n=n, **found.best)
        for n, rows in data.groupby("n")
    ]
    assert found.certified and found.log_likelihood == approx(sum(each.log_likelihood for each in apart))
    with pytest.raises(RSAError, match="set already"):
        fit("scalar", "L1(state | some)", data, n=3)


def test_a_program_is_fitted_where_its_weights_are_positive():
    query = 'pragmaticListener(scope | "all-not")'
    found = fit(EXAMPLES / "scope.wppl", query, readings(80, 50), pInverse=symbol("p"))
    assert found.certified and found.best == {"p": 0.5} and found.json()["ranges"] == {"p": ["0.0", "1.0"]}


def test_fits_are_compared_only_on_the_same_data():
    pragmatic = fit(*HEARER, blue(115, 65), domain="0 < alpha < 10")
    both = pragmatic.against(literal=fit("reference-game", "L0(referent | utterance)", blue(115, 65)))
    factor = both.json()["others"]["literal"]["log_bayes_factor"]
    assert factor == approx(180 * math.log(0.5) - pragmatic.log_evidence)
    assert list(both.to_pandas().model.unique()) == ["reference-game", "literal"]
    with pytest.raises(RSAError, match="other data"):
        pragmatic.against(other=fit(*HEARER, blue(115, 66)))


def test_rows_that_are_empty_or_for_another_query_are_counted(cli, tmp_path):
    rows = ["blue,blue-square"] * 3 + ["blue,blue-circle"] * 2 + ["blue,", "blue,NA", "square,green-square"]
    (tmp_path / "d.csv").write_text("\n".join(["Utterance,choice", *rows]))
    arguments = (
        "fit",
        "reference-game",
        "L1(referent | blue)",
        tmp_path / "d.csv",
        "--column",
        "referent=choice",
    )
    found = cli(*arguments, "--format", "json", "--plot", tmp_path / "fit.svg").json
    assert (found["optima"], found["left_out"]) == ([{"alpha": "1.0"}], {"empty": 2, "unasked": 1})
    assert "log-likelihood" in (tmp_path / "fit.svg").read_text()
    wilson = stats.binomtest(3, 5).proportion_ci(method="wilson")
    assert [found["predictions"][0][key] for key in ("lower", "upper")] == approx(list(wilson))


@pytest.mark.parametrize(
    ("row", "options", "words"),
    [
        ("blue,blue-sqare,1", [], ["line 3", "did you mean blue-square"]),
        ("blue,blue-circle,-1", [], ["line 3", "negative"]),
        ("blue,blue-circle,0.5", [], ["line 3", "--ratings"]),
        ("blue,blue-circle,", [], ["line 3", "count"]),
        (",blue-circle,1", [], ["line 3", "no utterance"]),
        ("blue,green-square,1", [], ["line 3", "green-square", "lapse"]),
        ("", ["--for", "0 < beta < 1"], ["beta"]),
        ("", ["--for", "0 < alpha < 1", "--set", "alpha=2"], ["alpha is set", "--symbolic"]),
        ("", ["--for", "alpha < 2 * alpha"], ["not a range"]),
        ("", ["--prior", "alpha=normal(0, -1)"], ["normal(mean, sd)"]),
        ("", ["--prior", "alpha=gamma(0.01, 100)"], ["too near an end", "--for"]),
        ("", ["--lapse", "2"], ["lapse rate"]),
        ("", ["--ratings", "slider"], ["no column slider"]),
        ("", ["L0(referent | utterance)"], ["needs its data"]),
    ],
)
def test_bad_input_is_named(cli, tmp_path, row, options, words):
    (tmp_path / "d.csv").write_text(f"utterance,referent,count\nblue,blue-square,5\n{row}")
    outcome = cli("fit", *HEARER, tmp_path / "d.csv", *options)
    assert outcome.status == 2 and all(word in outcome.err for word in words), outcome.err


def test_a_parameter_that_moves_only_a_little_along_a_ridge_is_unidentified():
    found = fit(*SCOPE, readings(186, 14), p_inverse=symbol("p_inverse"))
    assert found.unidentified == ["alpha", "p_inverse"] and len(found.optima) == 1


def test_what_a_program_never_returns_needs_a_lapse():
    arguments = (
        EXAMPLES / "scope.wppl",
        'pragmaticListener(state | "all-not")',
        pd.DataFrame({"state": [0, 0, 1, 2]}),
    )
    with pytest.warns(UserWarning, match="row 3: .* never returns"):
        with pytest.raises(RSAError, match="lapse"):
            fit(*arguments)
        assert fit(*arguments, lapse=0.3).to_pandas().predicted[2] == approx(0.1)


def weighed(first, second):
    """The odds of the first state are the parameter."""
    model = Model(world={"state": {"a": symbol("w"), "b": 1}}, utterances=["u"], meaning=lambda state: True)
    return fit(model, "L0(state | u)", pd.DataFrame({"state": ["a", "b"], "count": [first, second]}))


def test_a_proved_optimum_beyond_a_million_has_its_own_height_and_interval():
    def height(w):
        return -4e8 * math.log1p(1 / w) - 40 * math.log1p(w)

    found = weighed(4 * 10**8, 40)
    assert found.certified and found.optima == [{"w": approx(1e7)}] and not found.edges
    assert found.log_likelihood == approx(height(1e7), rel=1e-13)
    ((lower, upper),) = found.intervals["w"]
    assert [height(1e7) - height(end) for end in (lower, upper)] == approx([1.9207] * 2, abs=1e-3)
    assert found.to_pandas()["predicted"][1] == approx(1 / (1 + 1e7))


@pytest.mark.parametrize("counts", [(10**6, 0), (0, 10**6)])
def test_a_proved_supremum_at_an_edge_is_the_limit_itself(counts):
    found = weighed(*counts)
    assert found.certified and found.edges == ["w"] and found.log_likelihood == 0


@pytest.mark.parametrize("counts", [(50, 50), (30, 70)])
def test_a_product_that_is_best_at_nought_has_an_edge(counts):
    found = lengths(*counts)
    assert (found.edges, found.unidentified, found.best["alpha"]) == (["alpha"], ["k"], 0)


def test_a_short_ridge_is_no_edge():
    found = lengths(5001, 5000, symbol("j") + symbol("k"), alpha=1)
    assert (found.edges, found.unidentified) == ([], ["j", "k"])
    assert found.best["j"] + found.best["k"] == approx(math.log(5001 / 5000), rel=1e-5)
    assert lengths(50, 50, symbol("j") + symbol("k"), alpha=1).edges == ["j", "k"]


def said(*counts, **options):
    """Of blue and square, blue and circle, and green and square, for the three referents."""
    referents = np.repeat(["blue-square", "blue-circle", "green-square"], 2)
    words = ["blue", "square", "blue", "circle", "green", "square"]
    data = pd.DataFrame({"referent": referents, "utterance": words, "count": counts})
    return fit(GAME / "model.py", BOTH[2], data, **options)


def test_a_ridge_is_proved_inside_the_ranges_and_at_a_finite_edge():
    for counts, proved in (((70, 30), ["alpha", "k"]), ((50, 50), ["k"])):
        found = lengths(*counts)
        assert found.proved_unidentified == found.unidentified == proved and found.best["k"] == approx(1)
        assert "it is proved that other values give the same likelihood" in " ".join(str(found).split())


def test_a_ridge_is_proved_where_the_responses_outnumber_the_parameters():
    costs = {"long": symbol("j") + symbol("k"), "longer": 2 * symbol("j") + 2 * symbol("k")}
    model = Model({"state": [0]}, ["short", *costs], lambda: True, cost=costs, alpha=1)
    data = pd.DataFrame({"utterance": ["short", *costs], "count": [60, 25, 15]})
    assert fit(model, "S1(utterance | state=0)", data).proved_unidentified == ["j", "k"]


def test_what_only_floats_find_flat_is_not_proved_and_still_counts_as_a_parameter():
    costs = {"long": symbol("j") + symbol("k"), "longer": 2 * symbol("j") + 2.000000001 * symbol("k")}
    model = Model({"state": [0]}, ["short", *costs], lambda: True, cost=costs, alpha=1)
    data = pd.DataFrame({"utterance": ["short", *costs], "count": [40, 20, 10]})
    found = fit(model, "S1(utterance | state=0)", data)
    assert not found.proved_unidentified and found.json()["degrees_of_freedom"] == 2
    assert "Numerically, and without proof" in str(found)


def test_an_edge_says_whether_it_is_proved():
    assert "Numerically, and without proof, the fit is best at an edge" in str(lengths(30, 0))
    assert "Numerically" not in str(fit(*HEARER, blue(60, 0)))


def test_a_limit_takes_along_the_parameters_that_make_up_for_it():
    only_costs = said(2, 8, 8, 2, 1, 9)
    assert only_costs.best == {"alpha": 0, "c": math.inf} and only_costs.edges == ["alpha", "c"]
    assert only_costs.log_likelihood == approx(11 * math.log(11 / 30) + 19 * math.log(19 / 30))
    maximiser = said(3, 7, 0, 9, 9, 0)
    assert maximiser.best == {"alpha": math.inf, "c": 0} and maximiser.edges == ["alpha"]


def test_an_arbitrary_value_is_no_second_optimum():
    found = lengths(30, 0, symbol("j") + symbol("k"), alpha=1)
    assert found.optima == [{"j": math.inf, "k": approx(1)}]
    assert fit(*HEARER, blue(30, 0), lapse=True).best == {"alpha": math.inf, "lapse": 0}


def test_a_parameter_of_outcomes_that_nobody_chose_is_unidentified():
    prior = {"a": symbol("w"), "b": 1, "c": symbol("p"), "d": 1 - symbol("p")}
    model = Model({"state": prior}, ["u"], lambda: True, domains={"p": (0, 1)})
    found = fit(model, "L0(state | u)", pd.DataFrame({"state": ["a", "b"], "count": [30, 20]}))
    assert found.proved_unidentified == ["p"] and found.best["w"] == approx(3)


def test_the_empty_lines_of_a_single_column_are_counted(tmp_path):
    (tmp_path / "d.csv").write_text('scope\ninverse\n\nsurface\n""\nNA\ninverse\n\n')
    assert fit(*SCOPE, tmp_path / "d.csv").json()["left_out"]["empty"] == 3


def test_a_typo_of_the_value_that_the_query_fixes_is_named():
    data = pd.DataFrame({"utterance": ["blue", "filler", "green", "bleu"], "referent": "blue-square"})
    assert fit("reference-game", "L1(referent | blue)", data[:3]).json()["left_out"]["unasked"] == 2
    with pytest.raises(RSAError, match=r"(?s)row 3: unknown label bleu.*did you mean blue"):
        fit("reference-game", "L1(referent | blue)", data)


def test_a_profile_leaves_its_hill_where_another_branch_is_higher():
    def model(bias):
        def meaning(utterance, state):
            return utterance == "some" or state == "all"

        return Model(
            {"state": {"some": 1 - bias, "all": bias}}, ["some", "all"], meaning, cost={"all": symbol("k")}
        )

    def height(alpha, k):
        logs = 0
        for bias, some, every in ((0.2, 18, 2), (0.8, 9, 11)):
            odds = bias / (1 - bias) / (1 + np.exp(-alpha * (k + math.log(bias))))
            logs += every * np.log(odds) - (some + every) * np.log1p(odds)
        return logs

    data = [pd.DataFrame({"state": ["some", "all"], "count": counts}) for counts in ([18, 2], [9, 11])]
    queries = "L1(state | some)", data[0], "other.L1(state | some)", data[1]
    found = fit(load(model(0.2), others={"other": model(0.8)}), *queries)
    alphas, heights = found.plot().axes[1].lines[0].get_data()
    best = height(alphas[:, None], np.linspace(0, 5, 5001)).max(1)
    assert heights + found.log_likelihood == approx(best, abs=1e-3)
