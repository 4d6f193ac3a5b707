"""A reader's shell, in which the blocks of the manual are run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.conftest import ROOT, THYME

LEFT_BY_BUILDS = shutil.ignore_patterns("bazel-*", "dist", ".configure.bazelrc")
ADDRESS = re.compile(r"\b(?:https?|grpcs?)://(?!127\.0\.0\.1\b)\S+")


def holds(output, expected):
    """Whether the output has these lines, one after another."""
    pattern = ".*".join(re.escape(part) for part in expected.rstrip("\n").split("..."))
    return bool(re.search(f"^{pattern}$", output, re.MULTILINE))


class Terminal:
    """It stands in the workspace of `ws`, which may be a copy of an example."""

    def __init__(self, ws, example=None):
        self.folder, self.home = ws.root, ws.scratch / "home"
        self.home.mkdir()
        # PATH is part of a cache's keys, so the same folders serve all tests.
        self.shared = ws.scratch.parent / "terminal"
        programs = self.shared / "bin"
        if not programs.exists():
            programs.mkdir(parents=True)
            (programs / "thyme").symlink_to(THYME)
        path = [programs, Path(sys.executable).parent, os.environ["PATH"]]
        self.env = {
            **os.environ,
            "PATH": os.pathsep.join(map(str, path)),
            "HOME": str(self.home),
            "TEST_TMPDIR": str(ws.scratch / "outputs"),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
        }
        if example:
            (ws.root / "WORKSPACE").unlink()
            source = ROOT / "examples" / example
            shutil.copytree(source, ws.root, dirs_exist_ok=True, ignore=LEFT_BY_BUILDS)

    def with_cache(self):
        """What an earlier block compiled is not compiled again."""
        with (self.folder / ".bazelrc").open("a") as rc:
            rc.write(f"build --disk_cache='{self.shared / 'cache'}'\n")
        return self

    def with_own_home(self):
        """For programs that need this user's settings, such as pip."""
        self.env["HOME"] = str(Path.home())
        return self

    def with_venv(self):
        """`pip` and `python` are those of an empty virtual environment."""
        self.venv = self.shared / "venv"
        subprocess.run([sys.executable, "-m", "venv", "--clear", self.venv], check=True)
        self.env["PATH"] = f"{self.venv / 'bin'}{os.pathsep}{self.env['PATH']}"
        return self.with_own_home()

    def shell(self, script, code=0):
        """Returns what it printed. It stops at the first command that fails."""
        assert not ADDRESS.search(script), f"give {ADDRESS.search(script)[0]} a stand-in"
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1800,
        )
        assert not re.search(r"Sanitizer|: runtime error: ", done.stdout), done.stdout
        assert code in (None, done.returncode), f"{script}\nexit {done.returncode}\n{done.stdout}"
        return done.stdout

    def run(self, block, stand_ins=None, code=0):
        """`stand_ins` replace what is the reader's own in a block, such as a server's address."""
        text = block.text
        for written, real in (stand_ins or {}).items():
            text = text.replace(written, str(real))
        if block.language == "sh":
            return self.shell(text, code)

        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
        assert text.startswith("$ "), f"{block} shows no command"
        outputs = [self.shell(command, None if lines else 0) for command, lines in steps]
        for (command, lines), output in zip(steps, outputs, strict=True):
            assert not lines or holds(output, lines), f"{block}: {command} printed\n{output}"
        return "".join(outputs)
