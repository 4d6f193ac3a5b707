"""One random project, built again and again in one output base, and held to clean builds."""

import os
import random
import re
import stat
import subprocess
from collections import Counter
from contextlib import contextmanager

from tests.conftest import THYME
from tests.trust import changes
from tests.trust.project import Project


def remove_tree(path):
    """Also one with read-only folders."""
    if not os.path.exists(path):
        return
    os.chmod(path, 0o700)
    for name in os.listdir(path):
        child = f"{path}/{name}"
        if stat.S_ISDIR(os.lstat(child).st_mode):
            remove_tree(child)
        else:
            os.unlink(child)
    os.rmdir(path)


def walk(folder):
    """All that is below it, without following links."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        yield entry
        if entry.is_dir(follow_symlinks=False):
            yield from walk(entry.path)


class Trial:
    """One seed in 5 has a disk cache, and one in 50 the machine's own compiler."""

    def __init__(self, top, seed):
        self.top, self.seed = top, seed
        self.rng = random.Random(seed)
        self.project = Project(top / "src", self.rng, real_compiler=seed % 50 == 49)
        self.cache = top / "cache"
        self.flags = [f"--disk_cache={self.cache}"] * (seed % 5 == 2)
        self.base = top / "out" / "base"
        self.history = []
        self.tally = Counter()

    def change(self, choices):
        self.note(*changes.change(self.project, choices))

    def note(self, kind, what):
        self.history.append(f"{kind}: {what}")
        self.tally[f"change: {kind}"] += 1

    def check(self, holds, complaint):
        story = "\n  ".join(self.history[-8:])
        assert holds, f"seed {self.seed}, step {len(self.history)}, after\n  {story}\n{complaint}"

    def command(self, *flags):
        startup = [f"--output_user_root={self.base.parent}", f"--output_base={self.base}"]
        startup += ["--nohome_rc", "--nosystem_rc"]
        words = [self.project.knobs["command"], *self.flags, *flags, *self.project.arguments()]
        return [THYME, *startup, *words]

    def start(self, command):
        return subprocess.Popen(
            command,
            cwd=self.project.root,
            env=self.project.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def finish(self, process):
        """Gives the exit code and what was printed."""
        with process:
            try:
                text = process.communicate(timeout=300)[0]
            finally:
                process.kill()
        self.check(not re.search(r"Sanitizer|: runtime error: ", text), text)
        return process.returncode, text

    def run(self, *flags):
        code, text = self.finish(self.start(self.command(*flags)))
        self.check(code in (0, 1, 2, 3, 4), f"exit {code}\n{text}")
        return code, text

    def remove_state(self):
        remove_tree(self.base.parent)
        for link in self.project.root.glob("bazel-*"):
            link.unlink()
        self.history.append("all state is removed")

    @contextmanager
    def from_nothing(self):
        """Sets all state aside, so that a clean build has the same paths."""
        out, aside = self.base.parent, self.top / "aside"
        out.mkdir(exist_ok=True)
        out.rename(aside)
        out.mkdir()
        yield
        remove_tree(out)
        aside.rename(out)
