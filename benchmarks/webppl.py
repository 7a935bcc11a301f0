"""`rsa-exact run` beside real WebPPL on the same programs, each as a whole process.

With PROBLANG set to the chapters folder of a checkout of gscontras/probLang, it also runs each of that
textbook's code boxes that WebPPL enumerates, and compares the distributions shown. FORESTDB, the models
folder of forestdb/forestdb.org, adds its pages on questions and on comparison classes, its heaviest.
The boxes run in Node with your rights.
"""

import json
import os
import re
import subprocess
import tempfile
import textwrap
import time
from collections import Counter
from pathlib import Path

from benchmarks.harness import HERE, RSA_EXACT, Figure, mean_speedup, speedup, webppl
from rsa_exact.catalogue import data

PRICES = """
var prices = %s
var alpha = 1

var literalListener = cache(function(word, theta, item) {
  Infer({method: "enumerate"}, function() {
    var price = categorical(prices[item].weights, prices[item].bins)
    condition(word == "" || price >= theta)
    return price
  })
})
var speaker = cache(function(price, theta, item) {
  Infer({method: "enumerate"}, function() {
    var word = categorical([Math.exp(-1), 1], ["expensive", ""])
    factor(alpha * literalListener(word, theta, item).score(price))
    return word
  })
})
map(function(item) {
  var bins = prices[item].bins
  var edges = map(function(price) { price - (bins[1] - bins[0]) / 2 }, bins)
  var joint = Infer({method: "enumerate"}, function() {
    var price = categorical(prices[item].weights, bins)
    var theta = uniformDraw(edges)
    observe(speaker(price, theta, item), "expensive")
    return {price, theta}
  })
  viz(marginalize(joint, "price"))
  viz(marginalize(joint, "theta"))
}, ["watch", "sweater"])
"""
FENCED = r"^ {0,3}(?:<!-- *)?(~~~|```)[^\n]*\n(.*?)^ {0,3}\1[^\n]*"
INDENTED = r"^[ \t]*\n((?:    |\t)[^\n]*\n(?:(?:    |\t)[^\n]*\n|[ \t]*\n)*)"


def figures():
    yield speedup(
        "the scope example", *times((HERE.parent / "examples" / "scope.wppl").read_text(), 3), "WebPPL", 2
    )
    yield speedup("watch and sweater prices", *times(prices_program(), 3), "WebPPL", 2)
    if "PROBLANG" in os.environ:
        yield from collection("probLang", sorted(Path(os.environ["PROBLANG"]).glob("*.md")))
    if "FORESTDB" in os.environ:
        pages = [
            Path(os.environ["FORESTDB"], f"{name}.md") for name in ("questions-answers", "comparison-class")
        ]
        yield from collection("forestdb", pages)


def prices_program():
    prices = {item: {"bins": [], "weights": []} for item in ("watch", "sweater")}
    for row in data("prices.csv"):
        if row["item"] in prices:
            prices[row["item"]]["bins"].append(float(row["price"]))
            prices[row["item"]]["weights"].append(float(row["weight"]))
    return PRICES % json.dumps(prices)


def collection(name, pages):
    results = [result for box in boxes(pages) if (result := compared(box))]
    pairs = [(ours, theirs) for ours, theirs, agrees in results if agrees]
    share = f"{len(pairs)} of {len(results)}"
    yield Figure(f"{name} boxes that agree within 1e-9", "", "", share, "all", len(pairs) == len(results))
    yield mean_speedup(name, [theirs / ours for ours, theirs in pairs], 2)
    yield speedup(f"{name}, the worst box", *max(pairs, key=lambda pair: pair[0] / pair[1]), "WebPPL", 1)


def boxes(pages):
    found = {}
    for page in pages:
        text = page.read_text(encoding="utf-8") + "\n"
        for _, fenced, indented in re.findall(f"{FENCED}|{INDENTED}", text, re.MULTILINE | re.DOTALL):
            found.setdefault(tuple((fenced + indented).split()), textwrap.dedent(fenced + indented))
    return [box for box in found.values() if re.search(r"Infer|Enumerate|[A-Z]\w+\(\s*\{", box)]


def times(text, repeats):
    ours, theirs, agreements = zip(*(compared(text) for _ in range(repeats)))
    assert all(agreements)
    return min(ours), min(theirs)


def compared(text):
    """Both times and whether the results agree, or None unless WebPPL enumerates and shows a distribution."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "box.wppl")
        program.write_text(text, encoding="utf-8")
        package = Path(webppl(program)[1]).parent
        theirs, expected = timed(["node", HERE / "peers" / "shown.js", package, program])
        if not expected:
            return None
        ours, report = timed([*RSA_EXACT, "run", program, "--format", "json", "--digits", "15"])
    found = [output["rows"] for output in report["outputs"] if "rows" in output] if report else []
    return ours, theirs, len(found) == len(expected) and all(map(agree, found, expected))


def timed(command):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    return time.perf_counter() - start, done.returncode == 0 and json.loads(done.stdout or "null")


def agree(rows, pairs):
    differences = Counter()
    for value, probability in [*((row["value"], -float(row["decimal"])) for row in rows), *pairs]:
        rounded = json.loads(json.dumps(value), parse_float=_roughly, parse_int=_roughly)
        differences[json.dumps(rounded, sort_keys=True)] += probability
    return all(abs(difference) <= 1e-9 for difference in differences.values())


def _roughly(text):
    return round(float(text), 9) + 0.0
