"""After any change, a build gives what a clean build gives, and writes to no source."""

import os
import re
from dataclasses import dataclass

from tests.trust import changes
from tests.trust.trial import remove_tree, walk


@dataclass
class Outcome:
    code: int
    text: str
    files: dict  # by path from the output base

    def verdicts(self):
        """Of each test, and the kinds of error."""
        tests = re.findall(r"^(//\S+) +(?:\(cached\) )?([A-Z][A-Z ]*[A-Z])", self.text, re.M)
        return self.code, sorted(tests), set(re.findall(r"^ERROR: .*\[(\S+)\]$", self.text, re.M))


def _describe(entry):
    """None for what is no result. Other folders than these may also hold earlier builds' files."""
    if entry.is_symlink():
        return "link", os.readlink(entry)
    if entry.is_dir():
        names = sorted(os.listdir(entry))
        is_whole = ".runfiles" in entry.path or entry.name == "test.outputs" or "TREE" in names
        return ("folder", names) if is_whole else None
    if entry.name.endswith(".params"):
        return None
    with open(entry, "rb") as file:
        content = file.read()
    if entry.name == "test.xml":
        content = re.sub(rb'(time|duration)="[\d.]+"', b"", content)
    return "file", "/testlogs/" in entry.path or oct(entry.stat().st_mode), content


def _output_entries(trial):
    for folder in sorted(trial.base.glob("execroot/*/bazel-out/k8-*")):
        yield from walk(folder)


def _sources(trial):
    """Stat data shows any write. Only the links to outputs may appear."""
    found = {}
    for entry in walk(trial.project.top):
        info = entry.stat(follow_symlinks=False)
        if entry.name != "ws" and not entry.name.startswith("bazel-"):
            found[entry.path] = info.st_ino, info.st_mode, info.st_mtime_ns, info.st_ctime_ns
    return found


class SourcesUntouched:
    def __init__(self, trial):
        self.trial = trial

    def __enter__(self):
        self.before = _sources(self.trial)

    def __exit__(self, fault, *_):
        written = {path for path, _ in self.before.items() ^ _sources(self.trial).items()}
        self.trial.check(fault or not written, f"these sources were written to: {sorted(written)}")


def build(trial, *flags):
    code, text = trial.run(*flags)
    start = len(str(trial.base)) + 1
    files = {entry.path[start:]: _describe(entry) for entry in _output_entries(trial)}
    return Outcome(code, text, {path: what for path, what in files.items() if what})


def build_clean(trial):
    with trial.from_nothing():
        return build(trial, "--disk_cache=", "--symlink_prefix=/")


def check_equal(trial, outcome, clean):
    both = f"{outcome.text}\nThe clean build:\n{clean.text}"
    trial.check(outcome.verdicts() == clean.verdicts(), f"the verdicts differ\n{both}")
    is_idle = clean.code != 0 or " 0 total actions" in clean.text
    trial.check(clean.files or is_idle, f"no output was found\n{both}")
    for path, wanted in clean.files.items():
        found = outcome.files.get(path)
        trial.check(found == wanted, f"{path} is\n  {found}\nand not\n  {wanted}\n{both}")
    trial.tally["files compared"] += len(clean.files)
    trial.tally[f"builds with exit code {clean.code}"] += 1


def build_equals_clean(trial):
    with SourcesUntouched(trial):
        outcome = build(trial)
        check_equal(trial, outcome, build_clean(trial))
    return outcome


def _disturb_output(trial):
    entries = list(_output_entries(trial))
    if not entries:
        return
    entry, how = trial.rng.choice(entries), trial.rng.choice(["remove", "overwrite"])
    os.chmod(os.path.dirname(entry), 0o755)
    if entry.is_dir(follow_symlinks=False):
        remove_tree(entry.path)
    elif how == "remove" or entry.is_symlink():
        os.unlink(entry)
    else:
        os.chmod(entry, 0o755)
    if how == "overwrite":
        with open(entry, "w") as file:
            file.write("disturbed\n")
    trial.note("output", f"{how} {os.path.relpath(entry, trial.base)}")


def run(trial, steps):
    build_equals_clean(trial)
    for _ in range(steps):
        if trial.rng.random() < 0.06:
            _disturb_output(trial)
        else:
            trial.change(changes.ALL)
        if build_equals_clean(trial).code == 0 and trial.rng.random() < 0.1:
            text = trial.run()[1]
            trial.check("INFO: 0 processes" in text, f"a second build was not idle\n{text}")
