"""Which tests may be left out. In CI that is none, unless there is no corpus at all."""

import os

import pytest

from scoring import CORPUS
from tests import needs


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="use no corpus and no other program")


def pytest_configure(config):
    if "FOREREAD_CORPUS" in os.environ and not CORPUS.is_dir():
        raise pytest.UsageError(f"FOREREAD_CORPUS names {CORPUS}, which is no folder. Correct it.")
    needs.quick_run = config.getoption("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        reason = _reason(report)
        if reason not in (needs.NO_CORPUS, needs.NOT_QUICK):
            report.outcome = "failed"
            report.longrepr = f"CI must run every test. {reason}"
    return report


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if left_out := [report.nodeid for report in skipped if _reason(report) == needs.NO_CORPUS]:
        terminalreporter.section(f"left out for want of a corpus: {len(left_out)}", yellow=True)
        for test in sorted({nodeid.partition("[")[0] for nodeid in left_out}):
            terminalreporter.line(test)
        terminalreporter.line("docs/data.md says how to put one together.")


def _reason(report):
    _, _, reason = report.longrepr
    return reason.removeprefix("Skipped: ")
