from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def sample():
    """The tutorial's three files: blogs, messages and news."""
    return sorted((Path(__file__).parents[2] / "docs" / "sample").glob("*.txt"))
