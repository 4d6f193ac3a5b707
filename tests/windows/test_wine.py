"""The way in which the tests start Wine."""

import pytest

from tests import host
from tests.windows import wine

STARTS = 100
LOOP = ["cmd", "/c", f"for /l %i in (1,1,{STARTS}) do @cmd /c echo started"]


@pytest.mark.parametrize(
    "start", [host.output_of, lambda loop: wine.ask_wine(*loop)], ids=["suite", "tool"]
)
def test_the_heap_never_keeps_a_program_from_starting(start, monkeypatch):
    """At random addresses, a heap of 40 MiB lies in Wine's way once in 25 starts."""
    monkeypatch.setenv("GLIBC_TUNABLES", f"glibc.malloc.top_pad={40 << 20}")
    assert start(LOOP).split() == ["started"] * STARTS
