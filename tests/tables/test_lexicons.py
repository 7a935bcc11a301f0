import pickle
import subprocess
import sys
import unicodedata
from contextlib import suppress
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from rsa_exact import Model, RSAError, load
from rsa_exact.tables.meaning import row_weights
from rsa_exact.tables.sheet import GAP

CLEAN = ",tall,très tall,cost\nsome,1,0.5,0\nall,0,1,0\nmost,0,1,0\nprior,0.25,0.75,\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
FRAME = pd.DataFrame([row[1:] for row in ROWS[1:]], [row[0] for row in ROWS[1:]], ROWS[0][1:])
LONG = FRAME.rename_axis("utterance").reset_index().melt("utterance", var_name="state", value_name="meaning")
SOME = {"tall": Rational(13, 22), "très tall": Rational(9, 22)}


def joined(rows, separator=","):
    return "\n".join(map(separator.join, rows))


SAVED = {
    "clean": CLEAN,
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16 with tabs": joined(ROWS, "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "utf-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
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
    "combining marks": unicodedata.normalize("NFD", CLEAN),
    "states down": "State" + joined(zip(*ROWS)),
    "a corner with both names": "state \\ utterance" + joined(zip(*ROWS)),
    "pandas' row numbers": FRAME.rename_axis("word").reset_index().to_csv(),
    "R's row numbers": joined(
        [[f'"{n or ""}"', row[0] or "utterance", *row[1:]] for n, row in enumerate(ROWS)]
    ),
    "write.table": '"tall" "très tall" "cost"\n"some" 1 0.5 0\n'
    '"all" 0 1 0\n"most" 0 1 0\n"prior" 0.25 0.75 0\n',
    "long, with a total": LONG.to_csv(index=False) + "Total,,4.5",
    "melted": LONG.to_csv(),
    "long, of what is true": "state,utterance,meaning,prior\ntall,some,1,1\n"
    "très tall,some,.5,3\ntrès tall,all,1,3\ntrès tall,most,1,\n",
    "total row": CLEAN + "Total,1.25,3.25,0",
    "total row without the prior": CLEAN + "sum,1,2.5,",
    "total column": joined([[*row, total] for row, total in zip(ROWS, ["Total", "1.5", "1", "1", "1"])]),
}


def lexicon(folder, content):
    (folder / "game.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / "game.csv"


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_lexicon_as_people_save_it(tmp_path, content):
    # L0(très tall | some) is 3/5, so S1 says "some" there with 3/13, and always in the other state.
    assert load(lexicon(tmp_path, content), alpha=1).L1("some") == SOME


def test_truth_values_between_spaces(tmp_path):
    model = load(lexicon(tmp_path, "a b\nsome TRUE TRUE\nall FALSE TRUE\n"))
    assert model.L0("all") == {"a": 0, "b": 1}


def test_a_state_may_be_called_state(tmp_path):
    assert load(lexicon(tmp_path, ",city,state\nplace,1,1\ntown,1,0")).L0("town") == {"city": 1, "state": 0}


def test_a_workbook(cli, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "game.xlsx") as book:
        pd.Series(["A cover"]).to_excel(book, sheet_name="about", index=False)
        FRAME.replace("", None).astype(float).to_excel(book, sheet_name="game", startrow=2, startcol=1)
        LONG.to_excel(book, sheet_name="other")
    with pytest.warns(UserWarning, match="and game was read"):
        assert load(path, alpha=1).L1("some") == SOME
    path.write_bytes(path.read_bytes()[:500])
    assert "cannot read the workbook" in cli("derive", path, "L1(state | some)").err


def test_columns_are_named_by_role(cli, tmp_path):
    path = lexicon(
        tmp_path, LONG.set_axis(["word", "height", "fit"], axis=1).assign(meaning="a gloss").to_csv()
    )
    columns = {"utterance": "word", "state": "height", "meaning": "fit"}
    assert load(path, columns=columns, alpha=1).L1("some") == SOME
    options = [f"--column={role}={header}" for role, header in columns.items()]
    assert cli("derive", path, "L1(state | some)", *options).status == 0
    assert "did you mean fit" in cli("derive", path, "L1(state | some)", *options, "--column=cost=fitt").err
    assert "unknown role" in cli("derive", path, "L1(state | some)", *options, "--column=value=fit").err
    assert "none is read" in cli("derive", "scalar", "L1(state | some)", *options).err


@pytest.mark.parametrize("written", ["NFC", "NFD"])
@pytest.mark.parametrize("asked", ["NFC", "NFD"])
def test_accents_match_however_they_are_typed(tmp_path, written, asked):
    label, word = (unicodedata.normalize(form, "café") for form in (written, asked))
    typed = Model({"state": ["a", "b"]}, [label], lambda: True)
    for model in (typed, load(lexicon(tmp_path, f",a,b\n{label},1,1"))):
        assert model.query(f"L0(state=a | {word})") == model.L0(word)["a"] == Rational(1, 2)


def test_an_assumed_code_page_is_told_even_beside_an_error(cli, tmp_path):
    status, _, err = cli("derive", lexicon(tmp_path, ",a\nвсе,1".encode("cp1251")), "L1(state | все)")
    assert status == 2 and "note:" in err and "Windows-1252" in err and "UTF-8" in err
    assert not cli("derive", lexicon(tmp_path, ",a\nвсе,1"), "L1(state | все)").err


DECIMALS = st.from_regex(r"[0-9]{1,3}\.[0-9]{0,25}(e-[0-9]{1,2}|%)?|[01]|[1-9]/[1-9]", fullmatch=True)


@given(st.lists(st.tuples(DECIMALS, DECIMALS), min_size=1, max_size=3))
def test_floats_are_correctly_rounded_and_cells_stay_exact(tmp_path, rows):
    text = joined([["", "a", "b"], *([f"u{n}", *row] for n, row in enumerate(rows))])
    meaning = pickle.loads(pickle.dumps(load(lexicon(tmp_path, text)).meaning))
    exact = [[Fraction(x.rstrip("%")) / (100 if "%" in x else 1) for x in row] for row in rows]
    assert meaning.floats().tolist() == [list(map(float, row)) for row in exact]
    assert [[Fraction(str(1 * meaning(f"u{n}", s))) for s in "ab"] for n in range(len(rows))] == exact


@given(st.lists(st.from_regex(r"[0-9]{1,3}(\.[0-9]{0,12})?", fullmatch=True), min_size=1, max_size=9))
def test_a_long_row_of_short_decimals_is_correctly_rounded(cells):
    assert row_weights(GAP.join(cells * 800)).tolist() == list(map(float, cells)) * 800


def test_only_zero_is_zero_as_a_float(tmp_path):
    text = f",a,b\nu,1.0e-400,0.0\nv,0.{'0' * 400}1,0"
    assert (load(lexicon(tmp_path, text)).meaning.floats() > 0).tolist() == [[True, False]] * 2


def test_a_lexicon_is_read_without_numpy(tmp_path):
    code = "import sys, rsa_exact; rsa_exact.load(sys.argv[1]); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, lexicon(tmp_path, CLEAN)]).returncode == 0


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
        ("state,u,v\na,1,1\nb,1,x", "line 3: the cell for v and b is 'x'"),
        ("utterance,state,meaning\nu,a,1\nu,b,?\nv,a,1", "line 3: the cell for u and b is '?'"),
        ("utterance,state,meaning\nu,a,1\nu,b,0\nv,a,1", "the cell for v and b is empty"),
        ("utterance,state,meaning\nu,1,1\nu,1.0,0", "line 3: u and 1 are there twice"),
        ("utterance,state,meaning,cost\nu,a,1,1\nu,b,1,2", "line 3: the cost of u differs"),
        ("utterance,world,meaning\nu,0,1\nv,1,1", "--column state=HEADER"),
        ("utterance,state,fit\nu,0,1\nv,1,1", "--column meaning=HEADER"),
        (",a,b\nu,1.0,1_0", "is '1_0'"),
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


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@settings(max_examples=150)
@given(
    grids
    | st.binary(max_size=30)
    | st.builds(lambda at, text: CLEAN[:at] + text + CLEAN[at + 1 :], st.integers(0, 70), st.text(max_size=3))
)
def test_any_file_gives_a_model_or_an_error_of_ours(tmp_path, content):
    with suppress(RSAError):
        assert sum(load(lexicon(tmp_path, content), alpha=0).prior().values()) == 1
