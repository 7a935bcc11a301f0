"""Each notation, in the program that reads it: pdfLaTeX, GitHub's Markdown parser, and an XML parser."""

import html
import re
import shutil
import subprocess
from xml.etree import ElementTree

import cmarkgfm
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rsa_exact import catalogue, load, prove
from rsa_exact.query.answers import answer
from rsa_exact.render.answers import answer_document
from rsa_exact.render.document import Document
from rsa_exact.render.formula import applied, name, number, over, power, ratio, rounded, row, total, words
from rsa_exact.render.notations.html import as_html
from rsa_exact.render.notations.latex import Latex
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed, with_agents
from tests.render.test_formats import LABELS

PAPER = r"\documentclass[twocolumn,11pt]{article}\usepackage[a4paper,margin=2.5cm,columnsep=6mm]{geometry}"
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def awkward(labels=(*LABELS, "`x`", "*", "∀x", "猫", "Łódź", "ơ", "λΣ", "W" * 150)):
    document = Document().heading("On ", typed("L1(state | some)"))
    for label in labels:
        formula = applied("L1", [row(name("my_state"), "=", words(label))], [name(label)])
        document.paragraph(label, formula, label).equation(formula, note=label)
        document.table([label, formula], [[label, typed(label)]])
    return document


def oversized():
    terms = [ratio(f"{k}/7", [power(name("x", k), name("alpha"))]) for k in range(1, 20)]
    formulas = [ratio(1, [total(terms)], [total(terms)]), number(7**300), power(name("x"), total(terms))]
    formulas.append(over([name(f"a_long_variable{k}") for k in range(9)], ratio(1, terms)))
    document = Document()
    for formula in formulas:
        document.equation(formula).paragraph(formula).table(["key", "answer"], [["k", formula]])
    return document.table([f"heading{k}" for k in range(30)], [list(map(number, range(30)))] * 70, keys=8)


@pytest.fixture(scope="module")
def everything():
    """Every catalogue model's answer and derivation, some closed forms, a proof, and awkward formulas."""
    document = awkward().extend(oversized())
    for model, query in ((load(entry), catalogue.entry(entry).query) for entry in catalogue.NAMES):
        document.extend(model.query(query)._document()).extend(model.steps(query))
    for source, query in [
        ("metaphor", "L1(category | whale)"),
        ("expensive-sweater", "L1(price | expensive)"),
    ]:
        document.extend(answer_document(answer(load(source), query)))
    return document.extend(prove(load("scope"), "L1(scope=inverse | all-not) > 1/2").document)


def log_of(folder, source):
    (folder / "out.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-draftmode"]
    done = subprocess.run([*command, "out.tex"], cwd=folder, capture_output=True, timeout=200)
    assert done.returncode == 0, done.stdout[-1500:]
    return (folder / "out.log").read_text(errors="replace")


@needs_latex
def test_latex_stays_on_its_page(everything, tmp_path):
    assert not re.findall("Overfull.*\n.*", log_of(tmp_path, everything.latex()))


@needs_latex
def test_a_fragment_stays_in_its_column_and_needs_no_package(everything, tmp_path):
    (tmp_path / "part.tex").write_text(everything.fragment(), encoding="utf-8")
    log = log_of(tmp_path, PAPER + r"\begin{document}\input{part}\end{document}")
    assert not re.findall("Overfull.*\n.*", log)


def test_greek_labels_are_letters_in_latex():
    assert re.findall(r"ensuremath{(.*?)}", Document().paragraph("Σ λx").latex()) == [r"\Sigma", r"\lambda"]


def test_a_wide_table_loses_no_column():
    fragment = oversized().fragment()
    assert all(re.search(rf"heading{k}\b", fragment) for k in range(30))


def test_fragment_is_an_option_of_latex(cli):
    printed = cli("derive", "scope", "L1(scope | all-not)", "--fragment", "--format", "latex").out
    assert printed == load("scope").query("L1(scope | all-not)")._document().fragment() + "\n"
    assert "add --format latex" in cli("derive", "scope", "L1(scope | all-not)", "--fragment").err


def test_formulas_reach_mathjax_on_github_as_they_were_written(everything):
    """GitHub takes a code span between dollar signs for a formula, unless a letter touches it."""
    source = everything.markdown()
    page = cmarkgfm.github_flavored_markdown_to_html(source)
    arrived = re.findall(r"(?<![^\W_])\$<code>(.*?)</code>\$(?![^\W_])", page)
    assert list(map(html.unescape, arrived)) == re.findall(r"(?<!\\)\$`(.*?)`\$", source)
    assert len(arrived) == page.count("<code>") > 500
    assert not re.search(r"<em>|<strong>|<a |raw HTML", page) and not re.search("&[lg]t;", "".join(arrived))


def test_a_notebook_gets_the_delimiters_that_it_knows():
    assert Document().paragraph(typed("alpha > 0"))._repr_markdown_() == r"$\alpha \gt 0$"


def test_html_is_well_formed_and_users_text_is_text(everything):
    page = ElementTree.fromstring(f"<body>{everything.html()}</body>")
    assert set(LABELS) <= {
        element.text.replace("\xa0", " ") for element in page.iter("mtext") if element.text
    }
    assert not list(page.iter("b"))
    assert {len(element) for tag in ("mfrac", "msub", "msup", "munder") for element in page.iter(tag)} == {2}


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("L1(state=1 | all-not) >= 1/2", r"L_{1}(\mathit{state} = 1 \mid \textrm{all-not}) \geq 1/2"),
        ('S1("a b" | state)', r"S_{1}(\textrm{a b} \mid \mathit{state})"),
        ("alpha -> inf", r"\alpha \to \infty"),
        ("(2/3)**(alpha + 1) < exp(-c1)", r"(2/3)^{\alpha + 1} < e^{ - c_{1}}"),
        ("E[o.L1(s in {1, 3} | u)]", r"\textrm{E}[\textrm{o.}L_{1}(s \in \{1, 3\} \mid \textrm{u})]"),
        ("p == 0.25... iff q ≤ 1e-07", r"p = 0.25\ldots  \Leftrightarrow q \leq 1 \cdot 10^{-7}"),
        ("L1(E≥1 | α) ≠ 2·E", r"L_{1}(E \geq 1 \mid \textrm{α}) \neq 2 \cdot e"),
    ],
)
def test_what_users_type_is_typeset(text, latex):
    assert (as_text(typed(text)), Latex()(typed(text))) == (text, latex)


@given(st.text("L1(|)[]{}*^.,-= eE\"'\\_α$", max_size=20) | st.text())
def test_any_text_can_be_typeset(text):
    document = Document().equation(typed(text), *with_agents(text))
    assert document.fragment() and document.markdown() and document.mathjax()
    assert "".join(map(as_text, with_agents(text))) == text == as_text(typed(text))


def test_a_sum_over_a_variable_is_bracketed_only_where_it_must_be():
    x, mean = name("x"), over([name("s")], ratio(1, [name("s"), applied("P", [name("s")])]))
    assert as_text(ratio(1, [x, mean])) == "x*sum_{s} s*P(s)"
    assert as_text(ratio(1, [mean, x])) == "(sum_{s} s*P(s))*x"
    assert as_text(ratio(1, [ratio(1, [x, mean]), x])) == "(x*sum_{s} s*P(s))*x"
    assert as_text(over([x], total([x, rounded("0.5")]))) == "sum_{x} (x + ~0.5)"
    assert (
        as_html(power(x, number(2)))
        == "<math><msup><mrow><mi>x</mi></mrow><mrow><mn>2</mn></mrow></msup></math>"
    )
