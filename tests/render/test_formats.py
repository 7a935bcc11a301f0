"""Users' labels stay text in every format."""

import csv
import io
import json
import math
import re
from xml.etree import ElementTree

import pytest

from rsa_exact import load

LABELS = [
    "a_b",
    "50%",
    "$x$",
    "p|q",
    "[red]",
    "k=v",
    'say "hi"',
    "it's",
    "naïve",
    "a,b",
    "\\end{x}",
    "#&^~",
    "<b>",
]


@pytest.fixture
def awkward(tmp_path):
    def write(labels=LABELS):
        source = "from rsa_exact import symbol, Model, symbol\n"
        source += "model = Model({'my_state': LABELS}, LABELS, lambda utterance, "
        source += "my_state: utterance <= my_state, "
        source += "cost={LABELS[0]: symbol('my_long_cost') + symbol('λ')})"
        (tmp_path / "model.py").write_text(f"LABELS = {labels!r}\n{source}", encoding="utf-8")
        return "derive", tmp_path / "model.py", "L0(my_state | utterance)"

    return write


def test_labels_in_text_json_and_csv(cli, awkward):
    text = cli(*awkward()).out.splitlines()[2 : 2 + len(LABELS)]
    assert [re.split("  +", line)[1] for line in text] == LABELS
    rows = cli(*awkward(), "--format", "json").json["rows"]
    assert [row["values"]["my_state"] for row in rows[: len(LABELS)]] == LABELS
    rows = list(csv.DictReader(io.StringIO(cli(*awkward(), "--format", "csv").out)))
    assert [row["my_state"] for row in rows[: len(LABELS)]] == LABELS


def test_labels_in_markdown(cli, awkward):
    lines = cli(*awkward(), "--format", "markdown").out.splitlines()[2 : 2 + len(LABELS)]
    cells = [re.split(r"(?<!\\)\|", line)[2].strip() for line in lines]
    assert [re.sub(r"\\(.)", r"\1", cell) for cell in cells] == LABELS
    assert not re.search(r"[$\[<`*]", re.sub(r"\\.", "", "".join(cells)))


def test_labels_cannot_drive_a_terminal_or_a_spreadsheet(cli, awkward):
    arguments = awkward(["\x1b[2J", "=1+1"])
    assert r"\x1b[2J" in cli(*arguments).out and "\x1b" not in cli(*arguments).out
    assert "'=1+1" in cli(*arguments, "--format", "csv").out


def test_labels_in_a_notebook_and_a_figure(cli, awkward, tmp_path):
    _, path, _ = awkward()
    latex = load(path).L0("#&^~")._repr_latex_()
    bare = re.sub(r"\\.", "", latex)
    assert bare.count("$") == 2 and bare.count("{") == bare.count("}") and not set(bare) & set("%#")
    assert cli("plot", path, "L0(my_state | #&^~)", "--out", tmp_path / "out.svg").status == 0
    assert set(LABELS) <= set(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())


def test_a_line_break_in_a_label_stays_in_its_cell(cli, awkward):
    labels = ["a\rb", "c\nd", "e\r\n", "f"]
    rows = list(csv.DictReader(io.StringIO(cli(*awkward(labels), "--format", "csv").out, newline="")))
    assert len(rows) == 16 and [row["my_state"] for row in rows[:4]] == labels


def test_a_sweep_past_the_largest_float_is_still_json(cli):
    printed = cli("derive", "scope", "exp(alpha)", "--sweep", "alpha=1000:1000:1", "--format", "json").out
    assert json.loads(printed, parse_constant=pytest.fail)["rows"][0]["floats"] == [math.inf]
