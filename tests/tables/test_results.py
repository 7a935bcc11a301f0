import io
import itertools
import json
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rsa_exact import Model, RSAError, load, verify
from rsa_exact.verifier.comparison import compared

EXAMPLES = Path(__file__).parents[2] / "examples"
TRUE_OF = {"all-not": ["a", "b"], "null": ["a", "b", "c"]}
MODEL = Model({"state": ["a", "b", "c"]}, list(TRUE_OF), lambda utterance, state: state in TRUE_OF[utterance])
MODEL = MODEL.subs(alpha=1)
TABLE, ROW = "L1(state | utterance)", "L1(state | null)"
RIGHT = np.array([[1 / 2, 1 / 2, 0], [2 / 9, 2 / 9, 5 / 9]])
FRAME = pd.DataFrame(RIGHT, list(TRUE_OF), list("abc"))
LONG = FRAME.rename_axis("utterance").reset_index().melt("utterance", var_name="state", value_name="p")
WEBPPL = {"probs": [0.556, 0.222, 0.222], "support": ["c", "b", "a"]}

FILES = {
    "wide.csv": (TABLE, ",a,b,c\nall-not,.5,.5,0\nnull,.222,.222,.556"),
    "turned.tsv": (TABLE, "state\tnull\tall-not\nc\t.556\t\nb\t.222\t.5\na\t.222\t.5"),
    "r-names.csv": (TABLE, '"","all.not","null"\n"a",0.5,0.222\n"b",0.5,0.222\n"c",NA,0.556'),
    "no-corner.tsv": (TABLE, "a\tb\tc\nall-not\t.5\t.5\t0\nnull\t.222\t.222\t.556"),
    "counted.csv": (TABLE, ",utterance,a,b,c,Total\n1,all-not,.5,.5,0,1\n2,null,.222,.222,.556,1"),
    "percent.csv": (TABLE, ";a;b;c\nall-not;50%;50%;0%\nnull;22,2%;22,2%;55,6%"),
    "hundreds.csv": (TABLE, ",a,b,c\nall-not,50,50,0\nnull,22,22,56"),
    "fractions.csv": (TABLE, ",a,b,c\nall-not,1/2,1/2,0\nnull,2/9,2/9,5/9"),
    "remarks.csv": (TABLE, "a,b,c,utterance,Remarks\n.5,.5,0,all-not,fine\n.222,.222,.556,null,"),
    "total.csv": (TABLE, LONG.to_csv(index=False) + "Total,,2"),
    "write-table.txt": (TABLE, '"a" "b" "c"\n"all-not" .5 .5 0\n"null" .222 .222 .556'),
    "mapped.json": (TABLE, json.dumps([{"probs": [0.5, 0.5], "support": ["a", "b"]}, WEBPPL])),
    "paired.json": (TABLE, json.dumps([["null", WEBPPL], ["all-not", {"a": 0.5, "b": 0.5}]])),
    "across.tsv": (ROW, "c\tb\ta\n.556\t.222\t.222"),
    "long.csv": (TABLE, LONG[LONG.p > 0].assign(alpha=1).to_csv()),
    "alphas.csv": (TABLE, pd.concat([LONG.assign(alpha=2, p=0.3), LONG.assign(alpha=1.0)]).to_csv()),
    "wide-alphas.csv": (ROW, "alpha,a,b,c\n1,.222,.222,.556\n2,.1,.1,.8"),
    "alphas.json": (TABLE, pd.concat([LONG.assign(alpha=1), LONG.assign(alpha=3)]).to_json(orient="records")),
    "r-table.csv": (TABLE, LONG.set_axis(["Var1", "Var2", "Freq"], axis=1).to_csv()),
    "no-header.csv": (TABLE, LONG.to_csv(header=False, index=False)),
    "bare.csv": (TABLE, ".5,.5,0\n.222,.222,.556"),
    "bare-r.csv": (TABLE, '"","V1","V2","V3"\n"1",.5,.5,0\n"2",.222,.222,.556'),
    "bare-pandas.csv": (TABLE, pd.DataFrame(RIGHT).to_csv()),
    "savetxt.txt": (TABLE, "5e-01 5e-01 0e+00\n2.22e-01 2.22e-01 5.56e-01"),
    "nested.json": (TABLE, FRAME.to_json()),
    "split.json": (TABLE, FRAME.to_json(orient="split")),
    "records.json": (TABLE, LONG.to_json(orient="records")),
    "wide-records.json": (TABLE, FRAME.rename_axis("utterance").reset_index().to_json(orient="records")),
    "lines.jsonl": (TABLE, LONG.to_json(orient="records", lines=True)),
    "columns.json": (TABLE, json.dumps(LONG.to_dict("list"))),
    "lists.json": (TABLE, json.dumps(dict(zip(TRUE_OF, RIGHT.tolist())))),
    "row-of-table.csv": (ROW, FRAME.to_csv()),
    "row-of-long.csv": (ROW, LONG.to_csv()),
    "across.csv": (ROW, "a,b,c\n.222,.222,.556"),
    "down.csv": (ROW, FRAME.loc["null"].to_csv()),
    "column.csv": (ROW, "x\n.222\n.222\n.556"),
    "webppl.json": (ROW, json.dumps(WEBPPL) + "\nundefined\n"),
    "printed.txt": (ROW, 'Marginal:\n    "c" : 0.556\n    "a" : 0.222\n    "b" : 0.222\n'),
    "number.txt": ("L1(state=c | null)", "0.556\n"),
    "number.csv": ("L1(state=c | null)", '"","x"\n"1",0.556\n'),
    "number.json": ("L1(state=c | null)", '{"value": 0.556}'),
    "number-of-table.csv": ("L1(state=c | null)", FRAME.to_csv()),
    "one-state.csv": ("L1(state=c | utterance)", "utterance,p\nall-not,0\nnull,.556"),
}


def saved(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("name", FILES)
def test_layouts(name, tmp_path):
    query, text = FILES[name]
    path = saved(tmp_path, name, text)
    assert compared(MODEL, query, path)
    assert not compared(MODEL.replace(cost={"null": 1}), query, path)


@pytest.mark.parametrize(
    "results",
    [
        RIGHT,
        RIGHT.T,
        RIGHT.ravel(),
        RIGHT.tolist(),
        RIGHT.astype("float32"),
        FRAME,
        FRAME.T,
        FRAME.stack(),
        FRAME.astype("float32") * 100,
        FRAME.astype("float32"),
        FRAME.rename_axis(index="utterance", columns="state"),
        FRAME.stack().to_dict(),
        FRAME.to_dict(),
        pd.DataFrame(RIGHT),
        LONG,
        LONG.to_numpy().tolist(),
        {"all-not": {"a": Fraction(1, 2), "b": "1/2"}, "null": WEBPPL},
        MODEL.query(TABLE),
        MODEL.query(TABLE).to_pandas(),
    ],
    ids=lambda results: type(results).__name__,
)
def test_python_objects(results):
    assert compared(MODEL, TABLE, results)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,zebra,c\nall-not,.5,.5,0\nnull,.222,.222,.556", "unknown label zebra"),
        (",zebra,b,c\nall-not,.5,.5,0\nnull,.222,.222,.556", "unknown label zebra"),
        (",a,b,c\nall-not,.5,.5,0\nnul,.222,.222,.556", "did you mean null"),
        (",a,b,c\nall-not,.5,.5,0\nnull,.222,,.556", "missing state=b, utterance=null"),
        (",a,b,c\nall-not,.5,.5,0", "missing state=a, utterance=null and 2 more"),
        (",a,b,c\nall-not,.5,.5,0\nnull,.222,oops,.556", "'oops' for utterance=null, state=b"),
        ("utterance,state,p\nnull,a,.2\nnull,a,.3", "two numbers"),
        ("utterance,state,x,y\nnull,a,.2,.3", "several"),
        ("alpha,utterance,state,p\n2,null,a,.2\n3,null,a,.3", "no rows for alpha=1"),
        ("dist {\n  params: { dist: { '\"a\"': [Object] } }\n}", "JSON.stringify"),
        ("state,p\na,.2\nb,.3", "no labels for utterance"),
        (".5,.5\n.2,.8", "2 x 2 numbers without labels"),
        ('{"null": {"a": 1, "a": 2}}', "twice"),
        ('{"null": {"a": 1,}}', "not JSON"),
        ("[" * 100_000 + "1", "nested too deeply|no table|field"),
    ],
    ids=range(15),
)
def test_faults_are_named(text, message, tmp_path):
    with pytest.raises(RSAError, match=message):
        verify(MODEL, TABLE, saved(tmp_path, "results.csv", text))


def test_columns_are_named_by_role(cli, tmp_path):
    table = LONG.set_axis(["word", "thing", "model"], axis=1).assign(prob=0.3, state="ready")
    columns = {"utterance": "word", "state": "thing", "value": "model"}
    table.to_excel(tmp_path / "results.xlsx")
    for results in (table, table.to_dict("records"), table.to_dict("list"), tmp_path / "results.xlsx"):
        assert verify(MODEL, TABLE, results, columns=columns)
    game = saved(tmp_path, "game.csv", ",a,b,c\nall-not,1,1,0\nnull,1,1,1")
    command = ["verify", game, TABLE, tmp_path / "results.xlsx", "--set=alpha=1"]
    command += [f"--column={role}={header}" for role, header in columns.items()]
    assert cli(*command).status == 0
    assert "unknown role" in cli(*command, "--column=colour=word").err


def test_a_keyword_selects_rows_only_where_they_repeat():
    def results(n):
        table = load("scalar", n=n, alpha=1).query(TABLE).to_pandas().astype(float)
        return table.rename("prob").reset_index().assign(n=n)

    assert verify("scalar", TABLE, pd.concat([results(3), results(2)]), n=2, alpha=1)
    assert verify("scalar", TABLE, results(2).assign(n=1000), n=2, alpha=1)


def test_shared_labels_need_a_name(tmp_path):
    model = load("irony", alpha=1)
    table = model.query(TABLE).to_pandas().astype(float).unstack()
    assert compared(model, TABLE, table.T)
    assert compared(model, TABLE, saved(tmp_path, "a.csv", table.T.to_csv()))
    with pytest.raises(RSAError, match="ambiguous"):
        verify(model, TABLE, saved(tmp_path, "b.csv", table.rename_axis(index=None).to_csv()))
    for query in (TABLE, "L1(state | ok)"):
        nested = compared(model, query, table.to_dict("index"))
        assert nested and "same labels" in nested.notes[0]


def test_a_square_array_is_never_turned(tmp_path):
    model = load("scalar", n=2, alpha=1).replace(world={"state": {0: 1, 1: 2, 2: 4}})
    array = np.array(model.query(TABLE))
    np.save(tmp_path / "results.npy", array.T)
    report = verify(model, TABLE, tmp_path / "results.npy")
    assert report.causes == ["transposed"]
    assert "model's order: utterance (none, some, all); state (0, 1, 2)" in report.notes[0]


def test_numeric_labels_and_joint_outcomes(tmp_path):
    model, query = load("scope", alpha=2), "L1(state, scope | utterance)"
    series = model.query(query).to_pandas().astype(float)
    layouts = [
        series,
        series.unstack("utterance"),
        series.unstack("state"),
        series.unstack(["state", "scope"]),
    ]
    for table in layouts:
        assert compared(model, query, table)
    for table in layouts[:3]:
        assert compared(model, query, saved(tmp_path, "joint.csv", table.to_csv()))
    speaker = model.query("S2(utterance | state)").to_pandas().astype(float).unstack().rename_axis(index=None)
    for table, mark in itertools.product((speaker, speaker.T.rename_axis(index=None)), ",\t"):
        assert compared(model, "S2(utterance | state)", saved(tmp_path, "s.csv", table.to_csv(sep=mark)))


def test_a_label_that_is_a_tuple(tmp_path):
    model = Model({"pair": [(0, 1), (1, 0.5)]}, ["u"], lambda: True)
    path = saved(tmp_path, "pairs.json", '{"probs": [0.5, 0.5], "support": [[1, 0.5], [0, 1]]}')
    assert compared(model, "prior(pair)", path)


def test_real_webppl_output(cli):
    results = EXAMPLES / "verifying" / "faces.json"
    assert cli("verify", EXAMPLES / "faces.csv", TABLE, results, "--set", "alpha=3").status == 0
    program = EXAMPLES / "verifying" / "faces.wppl"
    assert verify(program, "listener(value | beard)", results)
    report = verify(program, "listener(value | face)", results, alpha=2)
    assert [(e.cause, e.settings) for e in report.explanations] == [("other-alpha", {"alpha": "3"})]


@pytest.mark.parametrize("format", ["csv", "json"])
def test_what_derive_writes(format, cli, tmp_path):
    arguments = (EXAMPLES / "faces.csv", "S2(utterance | state)", "--set", "alpha=2.5")
    path = saved(tmp_path, f"derived.{format}", cli("derive", *arguments, "--format", format).out)
    assert cli("verify", *arguments, path).status == 0


def survives(query, results):
    """A verdict or a message, and never a fault."""
    with suppress(RSAError):
        comparison = compared(MODEL, query, results)
        assert comparison.values.size >= 1


WORDS = [*"abc01", *TRUE_OF, "state", "utterance", "p", "probs", "support", "rows", "", "NA", "nan", "-inf"]
WORDS += [
    "0.5",
    "1e400",
    "1e-3999",
    "1e99999999",
    "5%",
    "1/0",
    "1/3",
    "0,5",
    "(a, null)",
    "V1",
    "Total",
    "[1",
]
CELLS = st.sampled_from(WORDS) | st.text(max_size=3)
VALUES = st.recursive(
    CELLS | st.floats() | st.integers() | st.none() | st.booleans(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(CELLS, inner, max_size=4),
    max_leaves=12,
)
QUERIES = st.sampled_from([TABLE, ROW, "L1(state=c | null)"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(QUERIES, st.lists(st.lists(CELLS, max_size=5), max_size=5), st.sampled_from(",;\t "))
def test_any_table(folder, query, rows, mark):
    survives(query, saved(folder, "fuzz.csv", "\n".join(map(mark.join, rows))))


@given(QUERIES, VALUES)
def test_any_json_or_object(folder, query, value):
    survives(query, saved(folder, "fuzz.json", json.dumps(value)))
    survives(query, [value] if isinstance(value, str) else value)


@given(st.sampled_from(sorted(FILES)), st.integers(0, 150), st.integers(0, 6), CELLS)
def test_any_damaged_file(folder, name, at, lost, patch):
    query, text = FILES[name]
    survives(query, saved(folder, name, text[:at] + patch + text[at + lost :]))


@given(st.integers(0, 180), st.binary(max_size=3) | st.sampled_from([b"9" * 11, b"-1", b"O", b"0"]))
def test_any_damaged_array(folder, at, patch):
    np.save(buffer := io.BytesIO(), RIGHT)
    (folder / "fuzz.npy").write_bytes(buffer.getvalue()[:at] + patch + buffer.getvalue()[at + len(patch) :])
    survives(TABLE, folder / "fuzz.npy")


@settings(max_examples=12)
@given(st.lists(st.floats() | st.sampled_from([0, 1, 0.5, -0.7, 100]), min_size=3, max_size=3))
def test_any_numbers_get_a_report(numbers):
    report = verify(MODEL, ROW, numbers)
    assert json.loads(json.dumps(report.json(), allow_nan=False))["verdict"] == repr(report).split(":")[0]


PAIRS = FRAME.stack()
COLLECTIONS = {
    "named series, in any order": [FRAME.loc["null"][::-1], FRAME.loc["all-not"][::-1]],
    "unnamed series": [row[::-1].rename(None) for _, row in FRAME.iterrows()],
    "dicts": [{"b": 0.5, "a": 0.5}, {"c": 5 / 9, "b": 2 / 9, "a": 2 / 9}],
    "distributions": [MODEL.L1(utterance) for utterance in TRUE_OF],
    "items": PAIRS.to_dict().items(),
    "iterrows": list(FRAME[::-1].iterrows()),
    "object array": LONG.to_numpy(),
    "record array": LONG.to_records(index=False),
    "whole percentages as floats": (100 * FRAME).round(),
}


@pytest.mark.parametrize("kind", COLLECTIONS)
def test_collections_are_read_by_their_labels(kind):
    assert verify(MODEL, TABLE, COLLECTIONS[kind])


def test_wrong_labels_in_a_list_of_series_show():
    mislabelled = [pd.Series(row, list("cba")) for row in RIGHT]
    assert "permuted" in verify(MODEL, TABLE, mislabelled).causes


def test_an_iterator_is_read_as_its_list():
    assert verify(MODEL, TABLE, iter(RIGHT))


def test_games_verify_takes_columns(cli, tmp_path):
    cli("games", "write", tmp_path)
    for path in (tmp_path / "answers").iterdir():
        path.write_text(path.read_text().replace("utterance", "word", 1))
    assert cli("games", "verify", tmp_path / "answers", "--column=utterance=word").status == 0
    assert "mean word" in cli("games", "verify", tmp_path / "answers", "--column=utterance=wrod").err
