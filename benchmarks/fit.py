"""`rsa-exact fit` beside WebPPL's MCMC and a fit written by hand, each as a whole process."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import HERE, RSA_EXACT, process, speedup, webppl
from benchmarks.peers import yoon, yoon_numpy

EXAMPLE = HERE.parent / "examples" / "qing_franke"
TRIALS = 2_000  # for each state


def figures():
    tables = [
        "L1(referent | utterance)",
        EXAMPLE / "heard.csv",
        "S1(utterance | referent)",
        EXAMPLE / "said.csv",
    ]
    ours = fit(EXAMPLE / "model.py", *tables, "--for", "0 < alpha < 10, -4 < c < 4")
    peer = process(webppl(HERE / "peers" / "qing-franke.wppl"))
    means = [marginal["mean"] for marginal in json.loads(ours.output)["posterior"].values()]
    np.testing.assert_allclose(means, list(map(float, peer.output.split()[:2])), atol=0.03)
    yield speedup("the posterior of Qing & Franke", ours.seconds, peer.seconds, "WebPPL's MCMC", 2)

    with tempfile.TemporaryDirectory() as folder:
        trials, model = Path(folder, "trials.csv"), Path(folder, "model.py")
        trials.write_text(simulated())
        model.write_text(
            f"import sys\nsys.path.append({str(HERE.parent)!r})\nfrom {yoon.__name__} import model"
        )
        ours = fit(model, yoon.QUERY, trials)
        peer = process([sys.executable, "-m", "benchmarks.peers.yoon_fit", trials])
    found, by_hand = json.loads(ours.output), json.loads(peer.output)
    np.testing.assert_allclose(found["log_likelihood"], by_hand["log_likelihood"], 1e-7)
    for name, ends in by_hand["intervals"].items():
        np.testing.assert_allclose(np.array(found["intervals"][name], float), [ends], 0.01, 1e-3)
    yield speedup("the five-parameter polite speaker", ours.seconds, peer.seconds, "SciPy by hand", 1)


def fit(*arguments):
    return process([*RSA_EXACT, "fit", *arguments, "--format", "json"])


def simulated():
    random, words = np.random.default_rng(0), list(yoon_numpy.PERCENT)
    speaker = yoon_numpy.by_hand(**yoon_numpy.POINT).reshape(-1, len(words))
    rows = [
        f"{state},{word}" for state, row in enumerate(speaker) for word in random.choice(words, TRIALS, p=row)
    ]
    return "\n".join(["state,utterance", *rows])
