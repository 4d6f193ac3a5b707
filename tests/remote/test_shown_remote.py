"""The blocks of the manual that need a server."""

from tests.docs.pages import shown
from tests.docs.terminal import Terminal


@shown("servers")
def test_with_a_cache_and_a_cluster(ws, worker, block):
    addresses = {
        "https://cache.example": f"http://127.0.0.1:{worker.port + 1}",
        "grpc://cluster.example:8980": worker.url,
    }
    output = Terminal(ws, "wordcount").run(block, addresses)
    assert "WARNING" not in output
    assert " remote" in output
