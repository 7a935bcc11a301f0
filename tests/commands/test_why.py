"""`why`: each ingredient is taken out as a user would by hand, and the claim is decided again."""

import pytest

from rsa_exact import Listener, Model, RSAError, Speaker, load, prove, symbol
from rsa_exact.commands.ingredients import variants
from rsa_exact.query.together import Together

IMPLICATURE = "L1(state=3 | some) < L0(state=3 | some)"


def game(words=("a", "b", "c"), cost=1, prior=3, latent=2, wordy=5, alpha=None):
    """It has each ingredient in each place where one can stand."""

    def weights(first):
        return {word: first if word == "a" else 1 for word in words}

    return Model(
        world={"x": {0: 1, 1: prior}, "y": lambda x: {0: 1, 1: prior, 2: x}},
        latents={"k": {0: latent, 1: 1}},
        utterances=lambda k: weights(wordy**k),
        meaning=lambda utterance, x, y, k: {"a": x >= k, "b": y > 0, "c": True}[utterance],
        cost={"b": cost} if "b" in words else None,
        literal_prior={"x": {0: prior, 1: 1}},
        alpha=alpha,
        agents={
            "S2": Speaker(alpha=alpha, cost={"a": cost}, utterances=weights(wordy)),
            "L2": Listener(prior={"x": {0: prior**2, 1: 1}}),
        },
    )


BY_HAND = {
    "alpha": {"alpha": 0},
    "cost": {"cost": 0},
    "prior": {"prior": 1},
    "latent-prior": {"latent": 1},
    "utterance-prior": {"wordy": 1},
    "utterance:b": {"words": ("a", "c")},
}


@pytest.mark.parametrize("ingredient", BY_HAND)
def test_a_variant_is_the_model_written_without_it(ingredient):
    models = dict(variants(game(alpha=2)))[ingredient](), game(**{"alpha": 2} | BY_HAND[ingredient])
    for query in ("L1(k=0 | a)", "L2(x=0, y=1 | a)"):
        made, written, whole = (float(model.query(query)) for model in (*models, game(alpha=2)))
        assert made == pytest.approx(written, rel=1e-12) and made != pytest.approx(whole, rel=1e-6)


def test_the_implicature_needs_its_competitor_and_no_rationality():
    proof = prove("scalar", IMPLICATURE, "1 < alpha <= 3", why=True)
    assert (proof.needs, proof.survives) == (["utterance:all"], ["alpha"])
    report = proof.json()
    assert report["needs"] == proof.needs and report["without"]["utterance:none"]["verdict"] == "ill-posed"
    assert "nothing true to say" in str(proof) and "nothing to take out for: cost, prior" in str(proof)
    assert prove("scalar", IMPLICATURE).needs is None


def test_marked_forms_need_cost_and_prior():
    proof = prove("m-implicature", "L1(state=rare | long) > L1(state=rare | short)", why=True)
    assert proof.needs == ["alpha", "cost", "prior"]


def test_a_trend_in_an_ingredient_is_ill_posed_without_it():
    proof = prove("scalar", "decreasing(L1(state=3 | some), alpha)", why=True)
    assert proof.without["alpha"].verdict == "ill-posed" and "alpha" not in proof.needs + proof.survives


def test_the_range_of_a_parameter_goes_with_it():
    model = load("scope", p_inverse=symbol("p_inverse"), alpha=1)
    proof = prove(model, "L1(scope=inverse | all-not) > 1/2", "p_inverse > 1/2", why=True)
    assert proof.survives == ["alpha", "latent-prior"]


def test_a_refuted_claim_needs_nothing():
    claim = "L1(referent=blue-square | blue) > L1(referent=blue-circle | blue)"
    proof = prove("reference-game", claim, salience="measured", why=True)
    assert proof.verdict == "refuted" and proof.needs == [] and proof.without["prior"].verdict == "proved"


def test_two_models_lose_it_together():
    both = Together({"": load("scalar"), "other": load("scalar", n=2)})
    assert prove(both, "L1(state=3 | some) < other.L1(state=2 | some)", why=True).survives[0] == "alpha"


def test_a_program_is_refused(tmp_path):
    (path := tmp_path / "coin.wppl").write_text(
        "var f = function(p) { Infer(function() { flip(p) }) }; f(0.5)"
    )
    with pytest.raises(RSAError, match="WebPPL program does not mark them"):
        prove(path, "1 > 0", why=True)
