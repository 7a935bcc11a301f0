import json
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from rsa_exact.cli import run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command line in this process. A fault of ours raises, in place of its message."""
    monkeypatch.setenv("RSA_EXACT_DEBUG", "1")

    def command(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return command
