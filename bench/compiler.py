"""A compiler that notes when it runs, to tell a build's own time from the compiler's."""

import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

SCRIPT = """\
#!/bin/bash
start=$EPOCHREALTIME
CCACHE_DIR={cache} CCACHE_TEMPDIR={cache}/tmp CCACHE_SLOPPINESS=locale {compiler} "$@"
code=$?
echo "$start $EPOCHREALTIME" >>{log}
exit $code
"""


@dataclass(frozen=True)
class TimedCompiler:
    """With `is_cached`, the tools share their compiles through ccache, to shorten the set-up."""

    folder: Path
    is_cached: bool

    @property
    def program(self) -> Path:
        return self.folder / "cc"

    @property
    def log(self) -> Path:
        return self.folder / "log"

    @property
    def flags(self) -> tuple[str, ...]:
        return (f"--repo_env=CC={self.program}", f"--sandbox_writable_path={self.folder}")

    def install(self) -> None:
        if self.program.exists():
            return
        words = ["ccache"] * self.is_cached + [shutil.which("gcc") or "gcc"]
        cache, log = (shlex.quote(str(path)) for path in (self.folder / "cache", self.log))
        self.folder.mkdir()
        self.program.write_text(SCRIPT.format(cache=cache, log=log, compiler=shlex.join(words)))
        self.program.chmod(0o755)

    def take_ms(self) -> float:
        """How long at least one compiler or linker has run since the last call."""
        self.log.touch()
        lines = self.log.read_text().replace(",", ".").splitlines()
        self.log.unlink()
        total = covered = 0.0
        for start, end in sorted(tuple(map(float, line.split())) for line in lines):
            total += max(0.0, end - max(start, covered))
            covered = max(covered, end)
        return total * 1000
