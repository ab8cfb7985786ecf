"""Fixtures that every test file may use."""

import pytest

from harness import BOARDS, Terminal


@pytest.fixture
def terminal():
    """A freshly booted virt."""
    with Terminal("virt") as booted:
        yield booted


@pytest.fixture(scope="module", params=BOARDS)
def each_terminal(request):
    """Each board in turn, booted once for the whole test file."""
    with Terminal(request.param) as booted:
        yield booted
