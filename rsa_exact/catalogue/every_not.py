"""Is "every horse didn't jump" endorsed when one of two did? Scontras & Pearl (2021).

It has the meanings of the scope model. The rate of endorsement is S2(every-not | state=1).
"""

from typing import Any

from rsa_exact.catalogue import Entry
from rsa_exact.catalogue.scope import meaning
from rsa_exact.model.model import Model


def question(qud: str, state: int) -> int:
    return {"how-many": state, "all": state == 2, "none": state == 0}[qud]


def model(
    p_success: Any = 0.5, p_inverse: Any = 0.5, w_many: Any = 1, w_all: Any = 1, w_none: Any = 1
) -> Model:
    p_failure = 1 - p_success
    return Model(
        world={"state": {0: p_failure**2, 1: 2 * p_success * p_failure, 2: p_success**2}},
        latents={
            "scope": {"surface": 1 - p_inverse, "inverse": p_inverse},
            "qud": {"how-many": w_many, "all": w_all, "none": w_none},
        },
        utterances=["null", "every-not"],
        meaning=meaning,
        qud=question,
        literal_prior={"state": [0, 1, 2]},
        domains={"p_success": (0, 1), "p_inverse": (0, 1)},
    )


ENTRIES = {
    "every-not": Entry(
        model,
        "truth-value judgments of an ambiguous sentence",
        "Scontras & Pearl (2021), When pragmatics matters more for truth-value judgments, Glossa 6(1)",
        {"alpha": 1},
        "S2(utterance | state=1)",
    )
}
