"""A model that only supplies positive letters, for a fact of algebra about weighted averages."""

from rsa_exact import Model, symbol

LETTERS = [f"{family}{k}" for family in "muv" for k in (1, 2, 3)]

model = Model(world={"letter": {x: symbol(x) for x in LETTERS}}, utterances=[""], meaning=lambda: True)
