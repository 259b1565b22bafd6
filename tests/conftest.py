import os

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("book", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("book")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def ax():
    figure, axes = plt.subplots(layout="constrained")
    yield axes
    plt.close(figure)


def fail_if_skipped(report):
    """With NO_SKIPS set, as in .ci/run, a missing tool cannot pass for a passing test."""
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped under NO_SKIPS: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))
