"""Does "all of the apples aren't red" say that none of two apples are red, or that not both are?

Run it with Python, or give it to the command line: rsa-exact derive examples/scope.py "L1(scope | all-not)"
"""

from rsa_exact import Model


def meaning(utterance, state, scope):
    if utterance == "null":
        return True
    return state == 0 if scope == "surface" else state < 2


model = Model(
    world={"state": [0, 1, 2]},  # how many apples are red
    latents={"scope": ["surface", "inverse"]},
    utterances=["null", "all-not"],
    meaning=meaning,
)

if __name__ == "__main__":
    scope = model.L1("all-not").marginal("scope")
    print(scope, scope.subs(alpha=1), sep="\n\n")
