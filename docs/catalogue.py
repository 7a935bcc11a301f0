"""Writes catalogue.md, with the verdicts on claims.json, and published.md, with published.json beside ours.

python docs/catalogue.py
"""

import json
import shlex
from fractions import Fraction
from pathlib import Path

from rsa_exact import catalogue, load, prove, symbol
from rsa_exact.algebra.decimals import decimals
from rsa_exact.distributions.labels import label_text
from rsa_exact.loading.load import keywords_of
from rsa_exact.query.answers import answer

HERE = Path(__file__).parent
FIGURES = json.loads((HERE / "published.json").read_text(encoding="utf-8"))
CLAIMS = json.loads((HERE / "claims.json").read_text(encoding="utf-8"))
SECTIONS = dict.fromkeys(claim["model"] for claim in CLAIMS)

INTRODUCTION = f"""\
# The catalogue

<!-- Written by docs/catalogue.py from claims.json. Edit that, and run it again. -->

A catalogue name can stand wherever a command takes MODEL, and `rsa_exact.load(NAME)` gives it in
Python. Each model is one short file in [rsa_exact/catalogue/](../rsa_exact/catalogue).
`rsa-exact models NAME` shows its variables, its source's settings and a query to try.

Alpha is symbolic until it is set. `--set` changes a keyword, and `--symbolic` makes a numeric one a
parameter, except for `n` and `bins`, which fix a model's size. As parameters, `base_rate`, `size`,
`color` and each `p_...` lie between 0 and 1, `mean` is any real number, and the rest are positive.

"The textbook" is {catalogue.TEXTBOOK} (gscontras/probLang).
"""

PUBLISHED = """\
# Published values

<!-- Written by docs/catalogue.py from published.json. Edit that, and run it again. -->

Each cell has a published value for a model of [the catalogue](catalogue.md), and ours below it.
Those marked as measured were read off a figure."""

NOTES = {
    "exhaustivity": "`variant` is the baseline, lexical `uncertainty` or lexical `intentions`; the paper has "
    "further ones. This follows the authors' code, and the paper was not consulted at first hand.",
    "generics": "This is the endorsement model of the manuscript in mhtess/genlang-paper, on five "
    "prevalences, with the threshold summed out.",
    "knowledge": "The caption of the paper's figure gives alpha as 3.4, but the bars that depend on alpha "
    "match 3.17. A speaker who knows no utterance to be true says nothing.",
    "hyperbole": "The priors, the five goals and the cost are the textbook's. The paper counts the goal of "
    "conveying a feeling twice, and fits the cost.",
    "irony": "This is the textbook's version, with three states. The paper was not consulted at first hand.",
    "politeness": "This is the textbook's version: the paper weighs the two utilities separately, and was "
    "not consulted at first hand.",
    "m-implicature": "This follows the program, and the paper was not consulted at first hand.",
    "disjunction": "This follows the authors' code, which gives the poster's tables. The poster's own "
    "formula for S2 differs.",
    "every-not": "The rate of endorsement is `S2(every-not | state=1)`. Here S2 has the exponent alpha; the "
    "source's has none, which is the same at alpha = 1. The paper was not consulted at first hand.",
    "overinformative": "The paper's equation has the graded meaning f, but its continuous tables have "
    "exp(f). So `link=exp` is the default, and `link=identity` gives the equation.",
    "comparison-class": "This follows the textbook, and the paper was not consulted at first hand.",
}


def compared(figure):
    """For each published value: its row, its text, our number, and the gap between them."""
    cells = answer(load(figure["model"], **figure["set"]), figure["query"])
    rows = [{f"{name}={label_text(value)}" for name, value in zip(cells.names, key)} for key in cells.keys]
    for row, published in figure["values"].items():
        number = cells.numbers[rows.index(set(filter(None, row.split(", "))))]
        gap = abs(Fraction(decimals([number], 20)[0]) - Fraction(published))
        yield row, published, number, gap


def table(figure):
    """The figure's values, with its last variable across."""
    settings = " ".join(f"--set {name}={value}" for name, value in figure["set"].items())
    command = f"rsa-exact derive {figure['model']} {shlex.quote(figure['query'])} {settings}"
    rows = {}
    for labels, published, number, _ in compared(figure):
        digits = 16 if len(published) > 12 else 6
        ours = str(number) if "/" in published else decimals([number], digits)[0]
        row, _, column = labels.rpartition(", ")
        rows.setdefault(row, {})[column] = f"{published}<br>{ours}"
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    if len(figure["values"]) == 1:
        yield f"\n{figure['source']}: {published}. `{command}` gives {ours}."
        return
    yield f"\n{figure['source']}: `{command}`\n"
    yield f"| | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}"
    for row, cells in rows.items():
        yield f"| {row} | {' | '.join(cells.get(column, '') for column in columns)} |"


def posed_in_the_catalogue(claim):
    """The arguments of `prove`."""
    free = {name: symbol(name) for name in claim.get("symbolic", ())}
    return load(claim["model"], **free, **claim.get("set", {})), claim["claim"], claim.get("for", [])


def verdict(claim):
    options = [f"--symbolic {name}" for name in claim.get("symbolic", ())]
    options += [f"--set {name}={value}" for name, value in claim.get("set", {}).items()]
    options += [f"--for {shlex.quote(hypothesis)}" for hypothesis in claim.get("for", ())]
    proof = prove(*posed_in_the_catalogue(claim))
    yield f"\n{claim['says']} **{proof.verdict.capitalize()}** for `{' and '.join(proof.ranges)}`:\n"
    yield f"    rsa-exact prove {claim['model']} {' '.join([shlex.quote(claim['claim']), *options])}"


def catalogue_lines():
    yield INTRODUCTION
    yield "| name | about | keywords |\n| --- | --- | --- |"
    for name in catalogue.NAMES:
        entry = catalogue.entry(name)
        keywords = ", ".join(
            f"`{key}={label_text(value)}`" for key, value in keywords_of(entry.model).items()
        )
        title = f"[{name}](#{name})" if name in SECTIONS else name
        yield f"| {title} | {entry.about} | {keywords} |"
    yield "\nA section has the source's central claim, in our words and in general form, with our verdict."
    yield "[Published values](published.md) stand beside ours on a page of their own."
    for name in SECTIONS:
        yield f"\n## {name}\n\n{catalogue.entry(name).source}. {NOTES.get(name, '')}".rstrip()
        for claim in CLAIMS:
            yield from verdict(claim) if claim["model"] == name else ()


def published_lines():
    yield PUBLISHED
    for name in dict.fromkeys(figure["model"] for figure in FIGURES):
        yield f"\n## {name}"
        for figure in FIGURES:
            yield from table(figure) if figure["model"] == name else ()


def pages():
    return {
        HERE / "catalogue.md": "\n".join(catalogue_lines()) + "\n",
        HERE / "published.md": "\n".join(published_lines()) + "\n",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
