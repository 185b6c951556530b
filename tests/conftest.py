import itertools
import os
import subprocess
import sys

import pytest

import foretype


@pytest.fixture(autouse=True)
def _private_data_folder(tmp_path_factory, monkeypatch):
    """No test may touch the personal store of whoever runs it."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def english():
    """Built-in English, with the default settings."""
    return foretype.load()


@pytest.fixture
def model_of(tmp_path):
    """model_of(lines, **recipe settings) trains a model and gives its path."""
    numbers = itertools.count()

    def train(lines, **settings):
        path = tmp_path / f"model-{next(numbers)}.foretype"
        foretype.train(output=path, texts=lines, **settings)
        return path

    return train


@pytest.fixture(scope="session")
def command():
    """command(*arguments, **subprocess options) runs `foretype` and gives the finished process."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "foretype", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, encoding="utf-8", **options)

    return run


def pytest_sessionfinish(session):
    """In CI, everything that a test needs is installed, so a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FORETYPE_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
