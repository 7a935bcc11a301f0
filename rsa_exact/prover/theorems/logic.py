"""From the signs of numbers to a whole condition: what to assume, what to show, and where to split."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, product, takewhile
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact.algebra.nodes import parameters_of, walk
from rsa_exact.checker.rules import Kernel
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import RELATIONS, Argument
from rsa_exact.prover.boxes import by_cutting
from rsa_exact.prover.points import simplest
from rsa_exact.prover.speakers.rounds import by_any_terms, by_plain_terms
from rsa_exact.prover.theorems.reasoner import Reasoner
from rsa_exact.prover.theorems.region import Region
from rsa_exact.prover.theorems.samples import SMALL, Sample, samples_where
from rsa_exact.prover.theorems.steps import Scope, Step
from rsa_exact.query.conditions import (
    ANY,
    FALSE,
    NEGATIVE,
    NOT_NOUGHT,
    NOUGHT,
    POSITIVE,
    TRUE,
    Condition,
    Inequality,
    Junction,
    all_of,
    inequalities,
    negated,
    remaining,
)

_SAMPLE_WORK = 100_000  # nodes times samples
_MOST_PIVOTS = 3
_MOST_SPLITS = 2  # on signs that the claim does not mention, one within another
_LARGE = 100  # nodes
_MOST_CUTS = 12


class Proved(NamedTuple):
    entry: dict[str, Any]  # its part of the certificate
    scope: Scope


class Logic:
    """Proves the goal of one scope."""

    def __init__(self, argument: Argument, is_thorough: bool) -> None:
        """If it is thorough, it also splits on signs that the claim does not mention, and cuts boxes."""
        self.argument, self.is_thorough = argument, is_thorough
        self.region = Region(argument, is_thorough)
        self.reasoner = Reasoner(self.region)
        self.assumed: list[Inequality] = []
        self.shown: list[tuple[Inequality, Step]] = []
        self.unshown: list[Inequality] = []  # here and in the scopes within
        self.splits = self.cuts = 0

    @property
    def left(self) -> Condition:
        return remaining(self.argument.case.goal, self.argument.signs)

    def prove(self) -> Proved | None:
        if self.left == TRUE:
            return self._proved(None, [])
        self.region.samples = self._samples()
        for assumption in self.assumed[-1:]:
            self.reasoner.assume(assumption.margin)
        while (left := self.left) != TRUE:
            require(left != FALSE, "the claim is false here")
            parts = left.parts if isinstance(left, Junction) and left.needs_all else [left]
            first = next((part for part in parts if isinstance(part, Inequality)), parts[0])
            if not any(map(self._show, self._candidates(first))):
                self.unshown += [first] if isinstance(first, Inequality) else []
                return self.argument.first(self._splits(first))
        return self._proved(None, [])

    def _samples(self) -> list[Sample]:
        case, assumed = self.argument.case, all_of(self.assumed)
        size = len(walk(found.margin for found in inequalities(case.goal)))
        count = max(16, min(64, _SAMPLE_WORK // (size + 1)))
        drawn = samples_where(case.box, assumed, self.assumed, self.argument.deadline)
        kept = list(self.region.samples)
        return kept + list(islice(drawn, count - len(kept) * 3 // 4)) if len(kept) < count else kept

    def _candidates(self, part: Condition) -> list[Inequality]:
        """What to show with no further assumption: the first part of an option that every sample meets."""
        if isinstance(part, Inequality):
            return [part] * self._is_plausible(part)
        if self._is_hypothesis(part) and self._is_met(negated(part.parts[0])):
            return []
        required = map(_required, part.parts)
        options = [found for found in required if found and all(map(self._is_plausible, found))]
        return sorted((found[0] for found in options), key=_size)

    def _show(self, inequality: Inequality) -> bool:
        """Whole speaker terms come first where they read well, and in a large model, as they stay short."""
        (margin, wanted), reasoner = inequality[:2], self.reasoner
        names, box = parameters_of([margin]), self.argument.case.box
        aside, methods = partial(reasoner.aside, margin, wanted), [partial(reasoner.show, margin, wanted)]
        if names and not self.is_thorough:
            methods.insert(len(names) > 1 and _size(inequality) < _LARGE, partial(aside, by_any_terms))
            methods.insert(0, partial(aside, by_plain_terms))
        step = next(filter(None, (method() for method in methods)), None)
        if not step and len(names) > 1 and self.is_thorough and not self.splits:
            with self.argument.deadline.share(1 / 10 if any(None in box[name] for name in names) else 1 / 2):
                step = aside(by_cutting)
        self.shown += [(inequality, step)] if step else []
        return bool(step)

    def _is_plausible(self, inequality: Inequality) -> bool:
        samples, opposite = self.region.samples, negated(inequality)
        return bool(samples) and not any(sample.meets(opposite) for sample in samples)

    def _is_met(self, condition: Condition) -> bool:
        return any(sample.meets(condition) for sample in self.region.samples)

    def _splits(self, part: Condition) -> Iterator[Callable[[], Proved | None]]:
        box = self.argument.case.box
        if len(box) == 1 and self.cuts < _MOST_CUTS:
            for point in islice(self._cut_points(part), 1):
                yield partial(self._cut, next(iter(box)), point)
        if isinstance(part, Junction):
            options = [found for option in part.parts for found in islice(inequalities(option), 1)]
            options = options[:1] if self._is_hypothesis(part) else sorted(options, key=_size)
            for found in options[:_MOST_PIVOTS]:
                yield partial(self._split, _alternatives(found), 0)
        elif self.is_thorough and self.splits < _MOST_SPLITS and self._is_plausible(part):
            pivots = sorted(self.region.pivots, key=self.region.pivots.__getitem__)
            costs = range(_MOST_SPLITS - self.splits, 0, -1)  # first with no further split allowed
            for cost, pivot in product(costs, pivots[:_MOST_PIVOTS]):
                yield partial(self._split, _alternatives(Inequality(pivot, POSITIVE)), cost)

    def _is_hypothesis(self, part: Junction) -> bool:
        """Whether its first option is that a hypothesis fails."""
        margin = next(inequalities(part)).margin
        return any(found.margin == margin for found in inequalities(self.argument.case.premise))

    def _cut_points(self, part: Condition) -> Iterator[fmpq]:
        """In one parameter: where a small margin is 0, or where one option takes over from another."""
        box = self.argument.case.box
        edges = [found for found in inequalities(self.left) if _size(found) <= SMALL]
        drawn = samples_where(box, TRUE, [*edges, *inequalities(part)], self.argument.deadline)
        samples = {x: s for s in islice(drawn, 150) for x in s.point.values() if isinstance(x, fmpq)}
        yield from (x for x in samples if any(samples[x].signs(edge.margin) == NOUGHT for edge in edges))

        def while_met(option: Condition, points: Sequence[fmpq]) -> list[fmpq]:
            return list(takewhile(lambda x: samples[x].meets(option), points))

        points, options = sorted(samples), part.parts if isinstance(part, Junction) else ()
        reach = max((len(while_met(option, points)) for option in options), default=0)
        for option in options if 0 < reach < len(points) else ():
            if shared := while_met(option, points[reach::-1])[1:]:
                yield simplest(shared[-1], shared[0]) if shared[1:] else shared[0]

    def _inner(self, kernel: Kernel, inherits: bool = True) -> Logic:
        inner = Logic(self.argument.inner(kernel), self.is_thorough)
        inner.splits, inner.cuts, inner.unshown = self.splits, self.cuts, self.unshown
        if inherits:
            inner.assumed, inner.region.known = list(self.assumed), list(self.region.known)
            inner.reasoner.steps = dict(self.reasoner.steps)
        return inner

    def _split(self, cases: Sequence[Inequality], cost: int) -> Proved | None:
        argument, parts = self.argument, []
        argument.kernel.facts.signs(cases[0].margin)  # it is defined
        on = argument.writer.number(cases[0].margin)
        for case in cases:
            logic = self._inner(argument.kernel.assuming(case.margin, case.wanted))
            logic.assumed.append(case)
            logic.region.samples = [sample for sample in self.region.samples if sample.meets(case)]
            logic.splits += cost
            if not (proved := logic.prove()):
                return None
            entry = {"is": RELATIONS[case.wanted], **proved.entry}
            parts.append(Proved(entry, proved.scope._replace(assumed=case)))
        return self._proved({"on": on}, parts)

    def _cut(self, name: str, point: fmpq) -> Proved | None:
        parts = []
        for relation, kernel in zip(("<", "=", ">"), self.argument.kernel.cut(name, point)):
            logic = self._inner(kernel, inherits=relation != "=")
            logic.cuts += 1
            if not (proved := logic.prove()):
                return None
            parts.append(proved._replace(scope=proved.scope._replace(assumed=(name, relation, point))))
        return self._proved({"cut": [name, str(point)]}, parts)

    def _proved(self, how: dict[str, Any] | None, parts: Sequence[Proved]) -> Proved:
        split = how and how | {"parts": [part.entry for part in parts]}
        scope = Scope(None, self.shown, [part.scope for part in parts])
        return Proved({"lemmas": self.argument.lemmas, "split": split}, scope)


def _alternatives(inequality: Inequality) -> list[Inequality]:
    """It and its denial. That a margin is not 0 is of no use by itself, so that case is two."""
    sides = [inequality.wanted, ANY - inequality.wanted]
    split = [NOUGHT, POSITIVE, NEGATIVE] if NOT_NOUGHT in sides else sides
    return [inequality._replace(wanted=signs) for signs in split]


def _required(condition: Condition) -> list[Inequality]:
    """The inequalities without which it cannot hold."""
    if isinstance(condition, Inequality):
        return [condition]
    return [part for part in condition.parts if isinstance(part, Inequality)] if condition.needs_all else []


def _size(inequality: Inequality) -> int:
    return len(walk([inequality.margin]))
