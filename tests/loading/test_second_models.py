"""A model keeps the settings that it cannot load without, when it is asked beside another."""

COLUMNS = ["--column", "utterance=word", "--column", "state=object", "--column", "meaning=truth"]
NO_DEFAULT = """
from rsa_exact import Model

def model(word):
    return Model({"state": [1, 3]}, [word, "all"], lambda utterance, state: utterance == word or state == 3)
"""


def test_columns_reach_each_lexicon(cli, tmp_path):
    lexicon = tmp_path / "lexicon.csv"
    lexicon.write_text("word,object,truth\nsome,1,1\nsome,3,1\nall,3,1\n")
    for first, query, other in [
        (lexicon, "L1(state=1 | some)", "scope"),
        ("scope", "other.L1(state=1 | some)", lexicon),
    ]:
        outcome = cli("derive", str(first), query, *COLUMNS, "--set", "alpha=2", "--with", f"other={other}")
        assert outcome.status == 0 and "5/6" in outcome.out


def test_a_keyword_without_a_default_is_kept(cli, tmp_path):
    (tmp_path / "m.py").write_text(NO_DEFAULT)
    settings = ["--set", "word=some", "--set", "alpha=2"]
    outcome = cli("derive", str(tmp_path / "m.py"), "L1(state=1 | some)", *settings, "--with", "other=scope")
    assert outcome.status == 0 and "5/6" in outcome.out
