from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from rsa_exact import RSAError, load

CLEAN = ",tall,très tall,cost\nsome,1,0.5,0\nall,0,1,0\nmost,0,1,0\nprior,0.25,0.75,\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def joined(rows, separator=","):
    return "\n".join(map(separator.join, rows))


SAVED = {
    "clean": CLEAN,
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16 with tabs": joined(ROWS, "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decimal commas": joined(ROWS, ";").replace(".", ","),
    "declared separator": "sep=;\n" + joined(ROWS, ";"),
    "quoted and spaced": joined([[f'"{cell}"' for cell in row] for row in ROWS], ", "),
    "title and comments": "My game\n\n" + CLEAN.replace("\nall", "\n,,,\n# a note\nall"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "other spellings": CLEAN.replace("1,0.5", "TRUE,50%").replace("prior,0.25,0.75", "Priors,1/3,1"),
    "no corner": CLEAN[1:],
    "labels last": joined([row[1:] + row[:1] for row in ROWS]),
    "remarks": joined([[*row, "fine" if row[0] else "Remarks"] for row in ROWS]),
    "total row": CLEAN + "Total,1.25,3.25,0",
    "total row without the prior": CLEAN + "sum,1,2.5,",
    "total column": joined([[*row, total] for row, total in zip(ROWS, ["Total", "1.5", "1", "1", "1"])]),
}


def lexicon(folder, content):
    (folder / "game.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / "game.csv"


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_lexicon_as_people_save_it(tmp_path, content):
    # L0(très tall | some) is 3/5, so S1 says "some" there with 3/13, and always in the other state.
    assert load(lexicon(tmp_path, content), alpha=1).L1("some") == {
        "tall": Rational(13, 22),
        "très tall": Rational(9, 22),
    }


def test_an_utterance_may_be_called_total_and_labels_may_be_numbers(tmp_path):
    model = load(lexicon(tmp_path, ",1,2.5\n1,1,1\n2,0,1\ntotal,0,1\n"), alpha=1)
    assert model.L1("total") == model.L1(2) == {1: 0, 2.5: 1}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no table"),
        (",a,b\n", "no utterances"),
        (",a,b\nprior,1,1", "no utterance"),
        (",a,b\nu,1,yes", "line 2: the cell for u and b is 'yes'"),
        (",a,b\nu,1,NaN", "is 'NaN'"),
        (",a,b\nu,1,1\nv,1", "line 3: the cell for v and b is empty"),
        (",a,b\nu,1,-1", "is negative"),
        (",a,b\nu,1,1\nv,1,0,5", "more cells"),
        (",a,a\nu,1,1", "the state a is there twice"),
        (",a,b\nu,1,1\nu,1,0", "the utterance u is there twice"),
        (",a,,b\nu,1,1,1", "no state above it"),
        (",a,cost,Cost\nu,1,1,1", "two cost columns"),
        (",a,prior\nu,1,1", "wrong way round"),
        (";a;b\nu;1,234;1", "thousands"),
        (",a,b\nu,1,1\nprior,0,0", "0 everywhere"),
        (",a,b\nu,1,0", "nothing true to say when state=b"),
        (b"PK\x03\x04\x00\x00\x08\x00\xff\x01\x02" * 9, "not a text file"),
    ],
)
def test_a_bad_lexicon_says_why(cli, tmp_path, content, words):
    status, _, err = cli("derive", lexicon(tmp_path, content), "L1(state | u)")
    assert status == 2 and words in err


CELLS = [
    "",
    "0",
    "1",
    "1",
    "1",
    "0,5",
    "-1",
    "1e999",
    "a",
    "b",
    "prior",
    "cost",
    "total",
    "notes",
    '"',
    "#",
    "\0",
]
grids = st.builds(
    joined, st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=5), st.sampled_from(",;\t")
)


@settings(max_examples=150)
@given(
    grids
    | st.binary(max_size=30)
    | st.builds(lambda at, text: CLEAN[:at] + text + CLEAN[at + 1 :], st.integers(0, 70), st.text(max_size=3))
)
def test_any_file_gives_a_model_or_an_error_of_ours(tmp_path, content):
    with suppress(RSAError):
        assert sum(load(lexicon(tmp_path, content), alpha=0).prior().values()) == 1
