"""A slice of a real project on the cluster. `python3 -m tools.check_remote` runs more of them."""

from tests.conftest import THYME
from tools import check_remote, projects


def test_a_slice_of_abseil(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("THYME", str(THYME))
    project = projects.corpus_project("abseil")
    targets = ["//absl/random/internal:nanobenchmark_test"]
    assert check_remote.check(project, targets, cluster, tmp_path) == []
