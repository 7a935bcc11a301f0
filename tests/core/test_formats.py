"""Users' labels stay text in every format."""

import csv
import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from rsa_exact import RSAError, load, symbol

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


def compiled(latex, folder):
    (folder / "out.tex").write_text(latex, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "out.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=100)
    assert done.returncode == 0, done.stdout[-1500:]
    return done.stdout.decode(errors="replace")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(cli, awkward, tmp_path):
    _, path, _ = awkward([*LABELS, "∀x", "猫", "Łódź", "ơ", "ŋ", "§¥«", "*"])
    commands = [
        (path, "L1(my_state | a_b)"),
        ("expensive-sweater", "L1(price | expensive)"),
        ("metaphor", "L1(category | whale)"),
        ("scope", "S2(utterance | state)", "--set", "alpha=3.4"),
        ("scope", "sqrt(alpha) * log(L1(scope | all-not))**2", "--symbolic", "p_inverse"),
        ("scope", "L1(scope | all-not)", "--sweep", "alpha=0:1:3"),
    ]
    head, *_ = parts = [cli("derive", *words, "--format", "latex").out for words in commands]
    bodies = [re.search(r"\\begin\{document}(.*)\\end\{document}", part, re.DOTALL)[1] for part in parts[1:]]
    log = compiled(head.replace(r"\end{document}", "\n".join([*bodies, r"\end{document}"])), tmp_path)
    assert "Output written" in log


def test_labels_in_a_notebook_and_a_figure(cli, awkward, tmp_path):
    _, path, _ = awkward()
    latex = load(path).L0("#&^~")._repr_latex_()
    bare = re.sub(r"\\.", "", latex)
    assert bare.count("$") == 2 and bare.count("{") == bare.count("}") and not set(bare) & set("%#")
    assert cli("plot", path, "L0(my_state | #&^~)", "--out", tmp_path / "out.svg").status == 0
    assert set(LABELS) <= set(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())


def test_each_kind_of_figure_shows_the_numbers():
    scope = load("scope")
    axes = scope.subs(alpha=1).query("L1(scope | all-not)").plot().axes[0]
    assert [bar.get_height() for bar in axes.patches] == pytest.approx([5 / 13, 8 / 13])
    axes = scope.query("L1(state | utterance)").plot(alpha=1).axes[0]
    assert axes.images[0].get_array()[1].tolist() == pytest.approx([9 / 13, 4 / 13, 0])
    figure = scope.query("L1(scope | all-not)").plot(alpha=[0, 1])
    assert figure.axes[0].lines[1].get_ydata() == pytest.approx([2 / 3, 8 / 13])
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(RSAError, match="one free parameter"):
        load("scope", p_inverse=symbol("p_inverse")).query("L1(scope | all-not)").plot()
