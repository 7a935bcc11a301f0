"""This folder's methods in two rounds, between which comparing powers has its turn."""

from __future__ import annotations

from functools import partial

from rsa_exact.prover.argument import Argument
from rsa_exact.prover.reasons import Reason
from rsa_exact.prover.speakers.odds import by_odds
from rsa_exact.prover.speakers.ordering import by_ordering
from rsa_exact.prover.speakers.termwise import by_regrouping, by_signs


def by_plain_terms(argument: Argument, sign: int) -> Reason | None:
    """Gives the claim's margin this sign, in a way that can be told in the model's words."""
    if argument.trend:
        return by_ordering(argument, sign, is_plain=True)
    return argument.first([partial(by_odds, argument, sign), partial(by_regrouping, argument, sign, True)])


def by_any_terms(argument: Argument, sign: int) -> Reason | None:
    """The same methods where their proofs read less well. In a large model they are still the shortest."""
    method = by_ordering if argument.trend else by_regrouping
    return argument.first([partial(method, argument, sign, is_plain=False), partial(by_signs, argument)])
