"""TensorFlow 2.14.1, with the corpus's placeholders for what Debian lacks."""

import hashlib
from collections import Counter

import pytest

from tools import projects


@pytest.fixture
def flags(ws):
    project = projects.corpus_project("tensorflow")
    ws.root = project.root
    return [*project.flags, "--experimental_repository_disable_download"]


def test_its_rules_are_those_that_bazel_loads(ws, flags):
    if ws.recording:
        ws.tool[1] = "6.5.0"  # 6.1.0, which it pins, cannot be had
    # One package needs a newer Skylib than the corpus has.
    listed = ws.run("query", "-k", "--output=label_kind", *flags, "//...", code=3).out
    rules = sorted(listed.splitlines())
    digest = hashlib.sha256("\n".join(rules).encode()).hexdigest()
    ws.agrees(lambda: {"kinds": Counter(rule.split()[0] for rule in rules), "digest": digest})
    assert len(rules) == 24725


def test_its_rc_file_is_taken_whole(ws, flags):
    assert ws.run("info", "era").out == "6.1.0 (from .bazelversion)\n"
    ws.run("build", "--nobuild", "--symlink_prefix=/", *flags)
    assert "--crosstool_top" in ws.run("rc", "build", "--config=cuda").out
