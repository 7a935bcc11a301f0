"""How the checker says no."""


class UnprovenError(Exception):
    """A step does not follow. That says nothing about whether it is true."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise UnprovenError(reason)
