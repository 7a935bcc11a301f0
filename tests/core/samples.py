"""Random numbers and models, each with values that mpmath works out without the product."""

import ast
import operator
import random
import re
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import mpmath
import sympy
from flint import fmpq

from rsa_exact import Model
from rsa_exact.algebra import arithmetic, nodes

mp = mpmath.mp.clone()
mp.dps = 150
POINT = {"alpha": Fraction(7, 5), "p": Fraction(2, 7)}
SIGNED_POINT = {"alpha": Fraction(3), "p": Fraction(-5, 4)}


def real(value):
    if isinstance(value, fmpq):
        return mp.mpf(int(value.p)) / int(value.q)
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else mp.mpf(value)


def rational(value):
    return fmpq(*Fraction(value).as_integer_ratio())


def close(left, right, digits=50):
    return abs(left - right) <= mp.mpf(10) ** -digits * max(abs(left), abs(right)) + mp.mpf(10) ** -100


def value_of(number, at=POINT):
    """A number's value, read straight from its nodes."""

    @cache
    def of(x):
        match x:
            case int() | fmpq():
                return real(x)
            case nodes.Scaled():
                return real(x.coefficient) * of(x.node)
            case nodes.Parameter():
                return real(at[x.name])
            case nodes.Constant():
                return +mp.e if x is nodes.E else +mp.pi
            case nodes.Held():
                return real(x.value)
            case nodes.Call():
                return getattr(mp, x.function)(of(x.argument))
            case nodes.Sum():
                return real(x.constant) + mp.fsum(real(c) * of(term) for c, term in x.terms)
        return mp.fprod(of(b) ** (e if isinstance(e, int) else of(e)) for b, e in x.factors)

    return of(number)


class Sample(NamedTuple):
    number: object
    at: Callable  # its value at a point


def _share(part, rest):
    return arithmetic.div(part, arithmetic.add([arithmetic.scale(fmpq(3), part), rest]))


def samples(seed, point=POINT, steps=25):
    """Numbers that are real at the point. Each is built from earlier ones, so terms merge and cancel."""
    chance = random.Random(seed)

    def constant(value):
        return Sample(rational(value), lambda _: real(Fraction(value)))

    def apply(ours, theirs, *parts):
        known = cache(lambda items: theirs(*(part.at(dict(items)) for part in parts)))
        return Sample(ours(*(part.number for part in parts)), lambda at: known(tuple(at.items())))

    fractions = [0, 1, -1, 2, 3, 4, 6, "1/2", "2/3", "-3/2", "9/4", "1/8", Fraction(3**400 + 1, 2**634)]
    pool = [constant(value) for value in chance.sample(fractions, 5)]
    pool += [Sample(nodes.parameter(name), lambda at, name=name: real(at[name])) for name in point] * 2
    pool.append(Sample(nodes.PI, lambda _: +mp.pi))
    start = len(pool)
    while len(pool) < start + steps:
        a, b, c = (chance.choice(pool) for _ in range(3))
        x, y, whole = a.at(point), b.at(point), chance.choice([-3, -2, -1, 2, 3])
        rules = [
            (True, lambda *n: arithmetic.add(n), lambda *v: mp.fsum(v), a, b, c),
            (True, lambda *n: arithmetic.add(n, opens_sums=False), operator.add, a, b),
            (True, lambda *n: arithmetic.product(n), lambda *v: mp.fprod(v), a, b, c),
            (True, arithmetic.sub, operator.sub, a, b),
            (True, arithmetic.mul, operator.mul, a, b),
            (abs(y) > 1e-6, arithmetic.div, operator.truediv, a, b),
            (abs(x) > 1e-6, arithmetic.power, operator.pow, a, constant(whole)),
            *[(x > 1e-6 and abs(y) < 9, arithmetic.power, operator.pow, a, b)] * 3,
            (x > 1e-6 and y > 0, _share, lambda a, b: a / (3 * a + b), a, b),
            (abs(x) < 9, arithmetic.exp, mp.exp, a),
            (x > 1e-6, arithmetic.log, mp.log, a),
        ]
        is_defined, *rule = chance.choice(rules)
        if is_defined and abs((sample := apply(*rule)).at(point)) < 1e6:
            pool.append(sample)
    return pool[start:]


class Game(NamedTuple):
    model: Model
    listener: Callable  # (depth, alpha, u) -> the probability of each state on hearing that utterance


def game(seed, shape=None):
    """A game with a latent lexicon or a threshold, with costs, and with weights that may be long decimals."""
    chance = random.Random(seed)
    size = shape or chance.choice([2, 3, 4, 12])
    states, digits = range(size), chance.choice([0, 0, 14])
    prior = [
        Fraction(chance.randint(1, 9 * 10**digits), 10**digits * chance.choice([1, 1, 7])) for _ in states
    ]
    utterances = range(2 if size > 4 else chance.randint(2, 4))
    lexica = states if size > 4 else range(chance.randint(1, 2))
    grades = chance.choice([[0, 1], [0, 1, Fraction(1, 2)]])
    truth = {
        (u, w, x): 1
        if u == utterances[-1]
        else w >= x
        if size > 4
        else int(w == u % size) or chance.choice(grades)
        for u in utterances
        for w in states
        for x in lexica
    }
    costs = [chance.choice([0, 0, 1, Fraction(1, 2)]) for _ in utterances]
    outside = [chance.choice([0, 0, 1]) for _ in utterances]

    def normalised(weights):
        return [weight / mp.fsum(weights) for weight in weights]

    def speak(listeners, w, alpha):
        scores = [
            heard[w] and mp.exp(-outside[u] - alpha * real(costs[u])) * heard[w] ** alpha
            for u, heard in enumerate(listeners)
        ]
        return normalised(scores)

    def listener(depth, alpha, heard=0):
        levels = [
            [normalised([real(prior[w] * truth[u, w, x]) for w in states]) for u in utterances]
            for x in lexica
        ]
        for _ in range(depth):
            said = [[speak(level, w, real(alpha)) for level in levels] for w in states]
            levels = [
                [
                    normalised([real(prior[w]) * mp.fsum(s[u] for s in said[w]) for w in states])
                    for u in utterances
                ]
            ]
        return levels[0][heard]

    model = Model(
        world={"state": dict(enumerate(prior))},
        latents={"lexicon": lexica},
        utterances={f"u{u}": sympy.exp(-outside[u]) for u in utterances},
        cost={f"u{u}": costs[u] for u in utterances},
        meaning=lambda utterance, state, lexicon: truth[int(utterance[1:]), state, lexicon],
    )
    return Game(model, listener)


_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def formula_value(text, names, for_people=False):
    """A printed formula's value. Only people get decimals, indices and sums; JSON must do without."""
    source = re.sub(r", (\w+) = (\d+)\.\.(\d+)\)", r", \1, \2, \3)", text) if for_people else text
    names = {"E": +mp.e, "pi": +mp.pi, **names}

    def of(tree):
        match tree:
            case ast.Constant(value) if type(value) is int or for_people:
                return mp.mpf(source[tree.col_offset : tree.end_col_offset])
            case ast.Name(name):
                return names[name]
            case ast.UnaryOp(ast.USub(), operand):
                return -of(operand)
            case ast.BinOp(left, operation, right):
                return _OPERATORS[type(operation)](of(left), of(right))
            case ast.Call(ast.Name("exp" | "log" | "sqrt" | "gamma" as function), [argument]):
                return getattr(mp, function)(of(argument))
            case ast.Subscript(ast.Name(family), index) if for_people:
                return names[f"{family}{int(of(index))}"]
            case ast.Call(ast.Name("sum"), [term, ast.Name(index), first, last]) if for_people:
                return mp.fsum(of(term) for names[index] in range(first.value, last.value + 1))
        raise AssertionError(f"{ast.unparse(tree)} is not in the syntax")

    return of(ast.parse(source, mode="eval").body)


def json_values(printed, at):
    names = {name: real(at[name]) for name in printed["parameters"]}
    for name, formula in printed["terms"].items():
        assert name.isidentifier() and name not in names
        names[name] = formula_value(formula, names)
    return [formula_value(row["exact"], names) for row in printed["rows"]]


def text_values(printed, at):
    """The values of a printed table over one variable, worked out from its `where` list."""
    table, _, where = printed.partition("\n\nwhere\n")
    definitions, *tables = where.split("\n\n")
    names = {name: real(value) for name, value in at.items()}
    for header, rule, *rows in map(str.splitlines, tables):
        for column in list(re.finditer("-+", rule))[1:]:
            for row in rows:
                if cell := row[column.start() : column.end()].partition("~")[0].strip():
                    family = header[column.start() :].partition("[")[0]
                    names[family + row.split()[0]] = formula_value(cell, {}, True)
    lines = [line.partition("    # ")[0].strip() for line in definitions.splitlines()]
    for line in sorted(lines, key=lambda line: not re.match(r"c_*\d+ ", line)):  # constants stand last
        name, formula, index, first, last = re.fullmatch(
            r"(\S+) = (.*?)(?:  for (\w+) = (\d+)\.\.(\d+))?", line
        ).groups()
        for k in range(int(first), int(last) + 1) if index else [None]:
            names[name.replace(f"[{index}]", str(k))] = formula_value(formula, {**names, index: k}, True)
    return [formula_value(re.split("  +", row)[1], names, True) for row in table.splitlines()[2:]]
