"""Hearing "some" as "not all", from a speaker who knows how many of n objects have the property."""

from rsa_exact.catalogue import TEXTBOOK, Entry
from rsa_exact.catalogue.keywords import count
from rsa_exact.model.model import Model


def model(n: int = 3) -> Model:
    n = count("n", n)

    def meaning(utterance: str, state: int) -> bool:
        return {"none": state == 0, "some": state > 0, "all": state == n}[utterance]

    return Model(world={"state": range(n + 1)}, utterances=["none", "some", "all"], meaning=meaning)


ENTRIES = {
    "scalar": Entry(
        model,
        "some, but not all",
        f"Goodman & Stuhlmüller (2013), as in {TEXTBOOK}, chapter 2",
        {"alpha": 1},
        "L1(state | some)",
    )
}
