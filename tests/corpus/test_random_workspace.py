"""The short form of `python3 -m tests.trust bazel`."""

from tests.trust import bazel
from tests.trust.trial import Trial


def test_after_random_changes_a_build_equals_bazels(tmp_path):
    trial = Trial(tmp_path.resolve(), 0)
    bazel.run(trial, 60)
    assert trial.tally["files compared with Bazel's"] >= 50
