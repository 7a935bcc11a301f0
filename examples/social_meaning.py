"""Saying workin' or working, to put on a persona.

Burnett (2019), Signalling games, sociolinguistic variation and the construction of style, Linguistics
and Philosophy 42. The tables and the figure are as the Lean library hawkrobe/linglib quotes them. At
alpha = 6, the paper has a friendly, competent Obama say -in' about 69% of the time at a barbecue:

    rsa-exact derive examples/social_meaning.py "S1(in | competence=competent, warmth=friendly)" --set alpha=6
"""

from rsa_exact import Model

INDEXES = {"ing": {"competent", "aloof"}, "in": {"incompetent", "friendly"}}


def meaning(utterance, competence, warmth):
    """A variant suits each persona that has one of the properties that it indexes (Table 1)."""
    return competence in INDEXES[utterance] or warmth in INDEXES[utterance]


def model(p_competent=0.5, p_aloof=0.6):
    """The defaults are the barbecue (Table 2). Before journalists (Table 5) they are 0.4 and 0.5."""
    return Model(
        world={
            "competence": {"competent": p_competent, "incompetent": 1 - p_competent},
            "warmth": {"friendly": 1 - p_aloof, "aloof": p_aloof},
        },
        utterances=list(INDEXES),
        meaning=meaning,
        domains={"p_competent": (0, 1), "p_aloof": (0, 1)},
    )
