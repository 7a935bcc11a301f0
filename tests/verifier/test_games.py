import csv
import json

import numpy as np
import pytest

from examples.verifying.listeners import right, wrong
from rsa_exact import RSAError
from rsa_exact.testing import assert_agrees, assert_implements, find_counterexample
from rsa_exact.verifier.games import GAMES


def plain(lexicon, prior, costs, alpha):
    """As the equations read, which is right on ordinary games."""
    literal = lexicon * prior / (lexicon @ prior)[:, None]
    scores = literal**alpha * np.exp(-alpha * costs)[:, None]
    joint = scores / scores.sum(0) * prior
    return joint / joint.sum(1, keepdims=True)


def test_a_right_function_passes():
    assert find_counterexample(right, games=25) is None


def test_the_smallest_game_and_its_cause():
    found = find_counterexample(wrong, games=30)
    assert (np.shape(found.game.lexicon), found.causes) == ((2, 2), ["cost-outside-alpha"])


def test_edges_come_last_and_can_be_left_out():
    assert find_counterexample(plain, games=15, edges=False) is None
    assert find_counterexample(lambda *game: plain(*game).astype("float32"), games=5, edges=False) is None
    with pytest.raises(AssertionError, match="NaN"):
        assert_implements(plain, games=15)


def test_a_function_that_fails():
    assert "ZeroDivisionError" in repr(find_counterexample(lambda *game: 1 / 0))
    assert "cannot be compared" in repr(find_counterexample(lambda *game: "text"))
    with pytest.raises(RSAError, match="world"):
        find_counterexample(right, "L1(world | utterance)")


def test_rounding_is_no_excuse_for_a_function():
    assert find_counterexample(lambda *game: right(*game).round(2), games=5)


def test_the_assertion_prints_the_diagnosis():
    assert_agrees("scope", "L1(scope=inverse | all-not)", 8 / 13, alpha=1)
    with pytest.raises(AssertionError, match="alpha = 1"):
        assert_agrees("scope", "L1(scope=inverse | all-not)", 8 / 13, alpha=2)


def test_games_as_json(cli, tmp_path):
    assert cli("games", "write", tmp_path, "--format", "json").status == 0
    for listener, status in ((right, 0), (wrong, 1)):
        folder = tmp_path / listener.__name__
        folder.mkdir()
        for entry in json.loads((tmp_path / "index.json").read_text()):
            game = json.loads((tmp_path / f"{entry['game']}.json").read_text())
            with np.errstate(all="ignore"):
                results = listener(*(np.array(game[part]) for part in ("lexicon", "prior", "costs", "alpha")))
            np.save(folder / entry["game"], results)
        outcome = cli("games", "verify", folder, "--format", "json")
        assert outcome.status == status
    assert outcome.json["games"]["uneven"]["causes"] == ["cost-outside-alpha"]
    assert outcome.json["games"]["plain"]["verdict"] == "agrees"


def test_games_as_csv_are_lexicons(cli, tmp_path):
    assert cli("games", "write", tmp_path).status == 0
    for name, alpha, query, _ in list(csv.reader((tmp_path / "index.csv").open()))[1:]:
        answers = tmp_path / "answers" / f"{name}.csv"
        assert cli("verify", tmp_path / f"{name}.csv", query, answers, "--set", f"alpha={alpha}").status == 0
    (tmp_path / "answers" / "graded.csv").unlink()
    outcome = cli("games", "verify", tmp_path / "answers")
    assert (outcome.status, "no results for graded" in outcome.err) == (2, True)


def test_nothing_is_overwritten(cli, tmp_path):
    (tmp_path / f"{list(GAMES)[-1]}.csv").write_text("mine")
    assert cli("games", "write", tmp_path).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
