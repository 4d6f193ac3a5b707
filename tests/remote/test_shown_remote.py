"""The blocks of the manual that need a server."""

import re

from tests.docs.pages import shown
from tests.docs.terminal import Terminal


@shown("servers")
def test_with_a_cache_and_a_cluster(ws, worker, block):
    addresses = {
        "https://cache.example": f"http://127.0.0.1:{worker.port + 1}",
        "grpc://cluster.example:8980": worker.url,
    }
    output = Terminal(ws, "wordcount").run(block, addresses)
    assert set(re.findall(r"^WARNING: .*\[(.*)]$", output, re.MULTILINE)) <= {"rc-not-imported"}
    assert re.search(r"\d+ remote\b(?! cache)", re.findall(r"INFO: \d+ process.*", output)[-1])
