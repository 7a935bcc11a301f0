"""sympy and z3 on one claim: python -m benchmarks.solvers PEER CORPUS INDEX SECONDS

Each gets the claim's margins as rsa-exact derives them, for free, and has only to settle their signs.
"""

import math
import signal
import subprocess
import sys

import sympy

from benchmarks.random_theorems import posed, true_claim
from benchmarks.suite import SUITE
from docs.catalogue import CLAIMS, posed_in_the_catalogue
from rsa_exact import Exact
from rsa_exact.query.conditions import Inequality, inequalities
from rsa_exact.query.statement import Statement


def tally(verdicts):
    verdicts = list(verdicts)
    return (
        f"{verdicts.count('proved'):,} proved and {verdicts.count('refuted'):,} refuted, of {len(verdicts):,}"
    )


def verdict_within(seconds, peer, corpus, index):
    """The seconds are the processor's, and start once the formula is ready."""
    command = [sys.executable, "-m", "benchmarks.solvers", peer, corpus, str(index), str(seconds)]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def by_sympy(case, formulas):
    margin, wanted, box = formulas[case.margin], case.wanted, case.box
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


def by_z3(case, formulas):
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

    def holds(condition):
        if not isinstance(condition, Inequality):
            return (z3.And if condition.needs_all else z3.Or)([holds(part) for part in condition.parts])
        value = term(formulas[condition.margin])
        return z3.Or([{1: value > 0, 0: value == 0, -1: value < 0}[sign] for sign in condition.wanted])

    solver = z3.Solver()
    for name, (lower, upper) in case.box.items():
        solver.add(
            z3.Real(name) > z3.RealVal(str(lower)), upper is None or z3.Real(name) < z3.RealVal(str(upper))
        )
    solver.add(holds(case.premise), z3.Not(holds(case.claim)))
    return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()))


PEERS = {"sympy": by_sympy, "z3": by_z3}


def posed_in(corpus, index):
    if corpus == "suite":
        return SUITE[index].model(), SUITE[index].claim, SUITE[index].domain
    if corpus == "papers":
        return posed_in_the_catalogue(CLAIMS[index])
    return posed(*true_claim(index, int(corpus.removeprefix("depth-"))))


if __name__ == "__main__":
    case = Statement(*posed_in(sys.argv[2], int(sys.argv[3]))).main
    margins = [found.margin for part in (case.premise, case.claim) for found in inequalities(part)]
    formulas = {margin: sympy.sympify(Exact(margin)) for margin in margins}
    signal.setitimer(signal.ITIMER_PROF, float(sys.argv[4]))  # its signal ends the process
    print(PEERS[sys.argv[1]](case, formulas))
