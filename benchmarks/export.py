"""One call of an exported model, and of `sweep` at one point, against NumPy written by hand."""

import timeit

import numpy as np

from benchmarks.harness import speedup
from benchmarks.peers import yoon, yoon_numpy
from rsa_exact import export


def figures():
    model, module = yoon.model(), {}
    exported, table = export(model, yoon.QUERY), model.query(yoon.QUERY)
    exec(exported.code, module)
    by_hand = one_call(yoon_numpy.by_hand)
    for job, function, times in [
        ("its exported file", module["predict"], 2),
        ("`export` without a file", exported.predict, 2),
        ("a repeated `sweep`", table.sweep, 5),
    ]:
        np.testing.assert_allclose(
            np.ravel(function(**yoon_numpy.POINT)), yoon_numpy.by_hand(**yoon_numpy.POINT), 1e-9
        )
        ours = one_call(function)
        figure = speedup(
            f"the five-parameter polite speaker, {job}", ours, by_hand, "NumPy by hand", 1 / times
        )
        yield figure._replace(result=f"{ours / by_hand:.2f}x its time", target=f"within {times}x")


def one_call(function):
    return min(timeit.repeat(lambda: function(**yoon_numpy.POINT), number=10, repeat=200)) / 10
