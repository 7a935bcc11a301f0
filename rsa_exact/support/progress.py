"""What long work is doing now. The command line shows it on a terminal."""

stage = "working"


def report(text: str) -> None:
    global stage
    stage = text
