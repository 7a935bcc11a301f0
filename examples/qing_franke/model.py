"""The reference game of Qing & Franke (2015), in which a colour word costs c more than a shape word.

Their counts, here and in the two tables, are as Michael Franke gives them in appendix 4 of
Probabilistic language understanding (Scontras, Tessler & Franke, problang.org).
"""

from rsa_exact import Model, symbol

CHOSEN_WITHOUT_A_WORD = {"blue-circle": 71, "green-square": 139, "blue-square": 30}
LITERAL_PRIORS = {"uniform": list(CHOSEN_WITHOUT_A_WORD), "salience": CHOSEN_WITHOUT_A_WORD}


def is_true(utterance, referent):
    colour, shape = referent.split("-")
    return utterance in (colour, shape)


def model(literal="uniform"):
    return Model(
        world={"referent": CHOSEN_WITHOUT_A_WORD},
        literal_prior={"referent": LITERAL_PRIORS[literal]},
        utterances=["blue", "green", "circle", "square"],
        meaning=is_true,
        cost=dict.fromkeys(["blue", "green"], symbol("c")),
        domains={"c": (None, None)},
    )
