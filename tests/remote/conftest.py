"""Real servers of the Remote Execution API, from tools/remote_server."""

import pytest

from tools.remote_servers import Cluster, Relay, Server


@pytest.fixture(scope="session")
def shared_worker(tmp_path_factory):
    with Server("worker", tmp_path_factory.mktemp("worker")) as server:
        yield server


@pytest.fixture
def worker(shared_worker, ws):
    """An empty server with two slots, which the workspace's rc file names."""
    shared_worker.start()
    shared_worker.empty()
    ws.write(
        {".bazelrc": f"build --remote_executor={shared_worker.url} --remote_retry_max_delay=1s"}
    )
    return shared_worker


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path / "cluster") as two_workers:
        yield two_workers


@pytest.fixture
def casd(tmp_path):
    with Server("casd", tmp_path / "casd") as server:
        yield server


@pytest.fixture
def relay(worker, ws):
    """The same cluster, behind a connection that the test can cut."""
    with Relay(worker.port) as between:
        ws.write({".bazelrc": f"build --remote_executor={between.url}"})
        yield between
