"""Programs as people keep them: with data, packages, arguments and files."""

import json
import pickle
import subprocess
from pathlib import Path

import pandas
import pytest
import sympy

import rsa_exact
from rsa_exact import RSAError
from tests.webppl.test_language import needs_webppl, webppl_command

COIN = "var coin = function() { flip(trials[0].p) }"
WORDS = "a 3 --bias 0.25 --name=x=y --no-cost --on --n 1 --n 0x10 -ab -k5 -j=2 --deep.er true --neg"
ARGUMENTS = WORDS.split()
PARSED = {"_": ["a", 3], "bias": 0.25, "name": "x=y", "cost": False, "on": True, "n": [1, 16], "a": True}
PARSED |= {"b": True, "k": 5, "j": 2, "deep": {"er": "true"}, "neg": True}
SHOW_ARGV = "display(JSON.stringify(extend(argv, {_: argv._.slice(1)})))"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Writes files into a fresh working folder."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())

    return write


def values(program="p.wppl", **settings):
    return [json.loads(shown.content) for shown in rsa_exact.run(program, **settings).shown]


def test_a_table_is_an_array_of_records_as_r_hands_it_on(folder):
    table = '"","word","p","ok","code"\n"1","some",.25,TRUE,007\n"2","",NA,FALSE,x\n"3",NA,-1e2,,1\n'
    folder({"p.wppl": "rows", "t.csv": table})
    assert values(data={"rows": "t.csv"}) == [
        [
            {"word": "some", "p": 0.25, "ok": True, "code": "007"},
            {"word": "", "ok": False, "code": "x"},
            {"p": -100, "code": "1"},
        ]
    ]


def test_data_is_exact_in_every_form_and_survives_subs_and_pickle(folder):
    folder({"p.wppl": "var unused = 1; " + COIN, "t.json": '[{"p": 0.1}]', "t.tsv": "p\tq\n0.1\t2\n"})
    for source in ("t.json", Path("t.tsv"), [{"p": 0.1}], pandas.DataFrame({"p": [0.1]})):
        program = pickle.loads(pickle.dumps(rsa_exact.load("p.wppl", data={"trials": source}).subs(unused=2)))
        assert program.query("coin(true)") == sympy.Rational(1, 10)


def test_every_command_takes_data_packages_and_arguments(folder, cli):
    folder(
        {
            "p.webppl": "var coin = function() { flip(half(trials[0].p) * argv.k) }; Infer(coin)",
            "t.json": '[{"p": 0.1}]',
            "lib/package.json": '{"webppl": {"wppl": ["a.wppl"]}}',
            "lib/a.wppl": "var half = function(x) { x / 2 }",
            "r.csv": "value,prob\ntrue,0.15\nfalse,0.85\n",
        }
    )
    given = "--data", "trials=t.json", "--require", "lib", "--", "--k", "3"
    assert "3/20" in cli("run", "p.webppl", *given).out
    assert "3/20" in cli("derive", "p.webppl", "coin(true)", *given).out
    assert "agree" in cli("verify", "p.webppl", "coin(value)", "r.csv", *given).out.lower()
    assert "proved" in cli("prove", "p.webppl", "coin(true) < 0.2", "--certificate", "c.json", *given).out
    assert cli("check", "p.webppl", "coin(true) < 0.2", "c.json", *given).status == 0
    assert "WebPPL programs" in cli("derive", "scope", "L1(scope | all-not)", *given[:2]).err


def test_every_command_passes_on_the_notes_once(folder, cli):
    folder({"p.wppl": "var coin = function() { flip(0.3 < 1 - 0.7 ? 0.5 : 0.25) }", "r.csv": "prob\n0.5\n"})
    for command, *rest in [
        ("derive", "coin(true)"),
        ("prove", "coin(true) < 1"),
        ("verify", "coin(true)", "r.csv"),
    ]:
        assert cli(command, "p.wppl", *rest).err.count("p.wppl, line 1: WebPPL's floats") == 1


def test_each_run_gets_its_data_afresh(folder):
    folder({"p.wppl": "xs.push(2); xs"})
    program = rsa_exact.load("p.wppl", data={"xs": [1]})
    assert values(program) == values(program) == [[1, 2]]


def test_a_string_of_the_data_is_no_slip_in_a_query(folder):
    text = "var ps = json.read('t.json'); var coin = function(word) { flip(ps[word]) }"
    folder({"p.wppl": text, "t.json": '{"some": 0.25}'})
    assert rsa_exact.load("p.wppl").query("coin(true | some)") == sympy.Rational(1, 4)
    with pytest.raises(RSAError, match="did you mean some"):
        rsa_exact.load("p.wppl").query("coin(true | sone)")


def test_an_error_names_the_file_of_its_line(folder):
    folder(
        {
            "m/p.wppl": "// first\nvar x = argv.bad ? broken() : tools.js(1)",
            "m/node_modules/tools/package.json": '{"webppl": {"wppl": ["a.wppl", "b.wppl"]}}',
            "m/node_modules/tools/a.wppl": "var one = 1\n\n",
            "m/node_modules/tools/b.wppl": "\nvar broken = function() { one.a.b }",
        }
    )
    with pytest.raises(RSAError, match=r"b.wppl, line 2: cannot read"):
        rsa_exact.run("m/p.wppl", require="tools", argv=["--bad"])
    with pytest.raises(RSAError, match=r"(?s)p.wppl, line 2: tools is not defined.*only the .wppl files"):
        rsa_exact.run("m/p.wppl", require=["tools", "webppl-csv"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"data": {"d": "bad.json"}}, "the data d is not JSON"),
        ({"data": {"a b": [1]}}, "name of a var"),
        ({"data": {"d": [float("nan")]}}, "cannot be written as JSON"),
        ({"data": {"d": "none.csv"}}, "cannot read none.csv"),
        ({"require": "none"}, "cannot find the package"),
        ({"require": "odd"}, "should be JSON such as"),
        ({"require": "far"}, "outside the package"),
        ({"argv": "--cost -1"}, "--cost=-1"),
    ],
)
def test_bad_surroundings(folder, settings, cause):
    far = '{"webppl": {"wppl": ["../../outside.wppl"]}}'
    folder({"p.wppl": "1", "bad.json": "[1,]", "odd/package.json": "[]", "far/package.json": far})
    with pytest.raises(RSAError, match=cause):
        rsa_exact.run("p.wppl", **settings)


def test_argv(folder):
    folder({"p.wppl": SHOW_ARGV})
    assert values(argv=ARGUMENTS) == [PARSED]


@needs_webppl
def test_the_recorded_argv_is_webppls(folder):
    folder({"p.wppl": SHOW_ARGV})
    done = subprocess.run([*webppl_command("p.wppl"), "--", *ARGUMENTS], capture_output=True, check=True)
    assert json.loads(done.stdout.splitlines()[0]) == PARSED


def test_csv_read_gives_rows_of_strings(folder):
    text = "display(csv.read('a.csv')); display(csv.read('b.tsv')); dataFrame(csv.read('a.csv'), ['p'])"
    folder({"p.wppl": text, "a.csv": 'word,p\r\n"a, b",0.5\r\n', "b.tsv": "x,y\t z\n1\t2"})
    assert values() == [
        [["word", "p"], ["a, b", "0.5"], [""]],
        [["x,y", " z"], ["1", "2"]],
        [{"word": "a, b", "p": 0.5}],
    ]


def test_a_program_reads_only_under_the_working_folder_or_its_own(folder):
    folder(
        {"../far/p.wppl": "json.read(argv.f)", "../far/own.json": "1", "in/a.json": "2", "../out.json": "3"}
    )
    Path("link.json").symlink_to("../out.json")
    assert [values("../far/p.wppl", argv=["--f", name]) for name in ("own.json", "in/a.json")] == [[1], [2]]
    for name in ("../out.json", Path("../out.json").resolve(), "../absent.json"):
        with pytest.raises(RSAError, match="not a file under the working folder"):
            values("../far/p.wppl", argv=["--f", name])
    for name in ("link.json", "in", "none.json"):
        with pytest.raises(RSAError, match="line 1: cannot read"):
            values("../far/p.wppl", argv=["--f", name])


def test_what_would_be_written_is_shown(folder):
    text = """var file = csv.open('new.csv'); csv.writeLine('a,1', file); csv.close(file)
      csv.writeJoint(Infer(flip), 'old.json'); json.write('old.json', [1])"""
    folder({"p.wppl": text, "q.wppl": text + "; json.read('./old.json')", "old.json": "0"})
    result = rsa_exact.run("p.wppl")
    assert [next(iter(output)) for output in result.json()["outputs"]] == ["text", "rows", "text"]
    assert [note.partition(":")[0] for note in result.notes] == [
        "new.csv was not written",
        "old.json was not written",
    ]
    assert (Path("old.json").read_text(), Path("new.csv").exists()) == ("0", False)
    with pytest.raises(RSAError, match="after writing it"):
        rsa_exact.run("q.wppl")


@pytest.mark.parametrize("options", [{"require": None}, {"require": [3]}, {"argv": 3}, {"argv": {"a": 1}}])
def test_packages_and_arguments_are_lists(folder, options):
    folder({"p.wppl": "1"})
    with pytest.raises(RSAError, match="must be a list"):
        rsa_exact.run("p.wppl", **options)


def test_a_column_that_no_table_has_is_not_ignored(folder, cli):
    folder({"p.wppl": "1"})
    assert "none is read" in cli("run", "p.wppl", "--column", "utterance=word").err
