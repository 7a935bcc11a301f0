"""Which of three objects does a single word pick out? Frank & Goodman (2012)."""

from rsa_exact.catalogue import Entry
from rsa_exact.catalogue.keywords import word
from rsa_exact.model.model import Model

SALIENCE = {"blue-square": 207, "blue-circle": 402, "green-square": 390}  # Fig. 1C, top panel
REFERENTS = list(SALIENCE)


def meaning(utterance: str, referent: str) -> bool:
    return utterance in referent.split("-")


def model(salience: str = "uniform") -> Model:
    is_measured = word("salience", salience, "uniform", "measured") == "measured"
    return Model(
        world={"referent": SALIENCE if is_measured else REFERENTS},
        utterances=["blue", "green", "square", "circle"],
        meaning=meaning,
        literal_prior={"referent": REFERENTS},
    )


ENTRIES = {
    "reference-game": Entry(
        model,
        "one word for one of three objects",
        "Frank & Goodman (2012), Predicting pragmatic reasoning in language games, Science 336",
        {"alpha": 1},
        "L1(referent | blue)",
    )
}
