"""sympy and z3 on one claim of the suite: python -m benchmarks.solvers PEER INDEX

Each gets the claim's margin as rsa-exact derives it, for free, and has only to settle its sign.
"""

import math
import subprocess
import sys

import sympy

from benchmarks.suite import SUITE
from rsa_exact import Exact
from rsa_exact.query.statement import Statement


def verdict_within(seconds, peer, index):
    """The clock starts once the formula is ready."""
    command = [sys.executable, "-m", "benchmarks.solvers", peer, str(index)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as child:
        child.stdout.readline()
        try:
            child.wait(seconds)
        except subprocess.TimeoutExpired:
            child.kill()
        return child.stdout.read().strip()


def by_sympy(margin, wanted, box):
    symbols = {symbol.name: symbol for symbol in margin.free_symbols}
    for simplified in (
        lambda: margin,
        lambda: sympy.factor(sympy.together(margin)),
        lambda: sympy.simplify(margin),
    ):
        form = simplified()
        known = form.is_zero if wanted == {0} else form.is_nonnegative if 0 in wanted else form.is_positive
        if known is not None:
            return "proved" if known else "refuted"
    (name,) = symbols
    lower, upper = (sympy.oo if end is None else sympy.Rational(str(end)) for end in box[name])
    failing = sympy.Ne(form, 0) if wanted == {0} else form < 0 if 0 in wanted else form <= 0
    found = sympy.solveset(failing, symbols[name], sympy.Interval.open(lower, upper))
    return {True: "proved", False: "refuted"}.get(found.is_empty)


def by_z3(margin, wanted, box):
    import z3

    def term(part):
        if part.is_Rational:
            return z3.RealVal(str(part))
        if part.is_Symbol:
            return z3.Real(part.name)
        if part.is_Add or part.is_Mul:
            return (sum if part.is_Add else math.prod)(map(term, part.args))
        if part.func is sympy.log:  # z3 has powers but no logarithm, so name it by its equation
            value = z3.FreshReal()
            solver.add(term(sympy.E) ** value == term(part.args[0]))
            return value
        if part is sympy.E:
            return z3.parse_smt2_string("(assert (= euler 0.0))")[0].arg(0)
        base, exponent = part.as_base_exp()
        return term(base) ** term(exponent)

    solver = z3.Solver()
    for name, (lower, upper) in box.items():
        solver.add(
            z3.Real(name) > z3.RealVal(str(lower)), upper is None or z3.Real(name) < z3.RealVal(str(upper))
        )
    value = term(margin)
    solver.add(value != 0 if wanted == {0} else value < 0 if 0 in wanted else value <= 0)
    return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()))


PEERS = {"sympy": by_sympy, "z3": by_z3}

if __name__ == "__main__":
    known = SUITE[int(sys.argv[2])]
    case = Statement(known.model(), known.claim, known.domain).main
    formula = sympy.sympify(Exact(case.margin))
    print("ready", flush=True)
    print(PEERS[sys.argv[1]](formula, case.wanted, case.box))
