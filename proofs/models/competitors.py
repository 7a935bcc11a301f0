"""The scope model with further utterances, as in --set extra=none or --set extra=some,all."""

from rsa_exact import Model, load

TRUE_IN = {"none": [0], "not-all": [0, 1], "some": [1, 2], "all": [2]}


def model(extra: str = "not-all") -> Model:
    plain = load("scope")

    def meaning(utterance: str, state: int, scope: str) -> bool:
        if utterance in TRUE_IN:
            return state in TRUE_IN[utterance]
        return plain.meaning(utterance, state, scope)

    return plain.replace(utterances=[*plain.utterances, *extra.split(",")], meaning=meaning)
