"""After random changes, an incremental build gives what a clean build by real Bazel gives."""

import os
import re
import subprocess

from tests.conftest import BAZEL
from tests.trust import changes, outputs

CHANGES_PER_COMPARISON = 10

# The files that only help the build along. Manifests hold each tool's own output base.
_NO_RESULT = r"(\.params|\.cppmap|\.d|runfiles_manifest|/MANIFEST|repo_mapping)$"


def _results(folder):
    """Of the top-level configuration, as a program would read them: through links."""
    found = {}
    for parent, _, names in os.walk(folder / "bin", followlinks=True):
        for path in (os.path.join(parent, name) for name in names):
            if not re.search(_NO_RESULT, path) and os.path.exists(path):
                with open(path, "rb") as file:
                    found[os.path.relpath(path, folder)] = file.read()
    for log in folder.glob("testlogs/**/test.log"):
        found[str(log.relative_to(folder))] = log.read_bytes().split(b"-" * 77 + b"\n")[-1]
    return found


def _compare(trial, bazel):
    ours = outputs.build(trial)
    subprocess.run([*bazel, "clean"], cwd=trial.project.root, capture_output=True)
    flags = ["--lockfile_mode=off", "--symlink_prefix=/", *trial.project.arguments()]
    theirs = outputs.Outcome(
        *trial.finish(trial.start([*bazel, trial.project.knobs["command"], *flags])), {}
    )
    both = f"{ours.text}\nBazel:\n{theirs.text}"
    trial.check(ours.verdicts()[:2] == theirs.verdicts()[:2], f"the verdicts differ\n{both}")
    for folder in (trial.top / "bazel").glob("execroot/*/bazel-out/k8-*"):
        if folder.name.count("-") == 1 and theirs.code != 1:
            found = _results(trial.base / folder.relative_to(trial.top / "bazel"))
            for path, wanted in _results(folder).items():
                complaint = f"{path} is\n  {found.get(path)}\nand not\n  {wanted}\n{both}"
                trial.check(found.get(path) == wanted, complaint)
                trial.tally["files compared with Bazel's"] += 1
    trial.tally[f"builds by Bazel with exit code {theirs.code}"] += 1


def run(trial, steps):
    trial.flags.append("--symlink_prefix=/")  # or Bazel would find packages behind the links
    bazel = [*BAZEL, f"--output_base={trial.top}/bazel", "--nohome_rc", "--nosystem_rc"]
    try:
        for step in range(1, steps + 1):
            trial.change(changes.ALL)
            if step % CHANGES_PER_COMPARISON:
                trial.run()
            else:
                _compare(trial, bazel)
    finally:
        subprocess.run([*bazel, "shutdown"], cwd=trial.project.root, capture_output=True)
