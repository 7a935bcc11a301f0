import json
import os
import shutil
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from rsa_exact.cli import run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def _fail_if_skipped(report):
    """CI installs all that the tests need, so a skip there means that something went untested."""
    if os.environ.get("RSA_EXACT_NO_SKIPS") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"not allowed in CI: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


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


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, chromium_sandbox=os.geteuid() != 0)


@pytest.fixture
def tab(browser):
    """What it opens may raise no error, and may load nothing else."""
    page, complaints = browser.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", complaints.append)
    page.on("console", complaints.append)
    page.on("request", lambda request: request.is_navigation_request() or complaints.append(request))
    yield page
    page.close()
    assert not complaints
