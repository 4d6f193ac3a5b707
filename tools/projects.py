"""The corpus's projects, and how to run Thyme and Bazel on them without touching their trees."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BAZEL_VERSION = "7.7.1"


@dataclass(frozen=True)
class Project:
    name: str
    root: Path
    flags: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ("//...",)
    unbuildable: tuple[str, ...] = ()

    @property
    def build_patterns(self) -> list[str]:
        return ["--", *self.patterns, *(f"-{label}" for label in self.unbuildable)]


# The compiler refuses this one, with the release of Google Benchmark that the corpus has.
UNBUILDABLE = {"abseil": ("//absl/flags:flag_benchmark",)}

# Elsewhere in these two are targets that need Java or Python packages.
PATTERNS = {
    "protobuf": ("//:protoc", "//:protobuf", "//:protobuf_lite", "//:protobuf_test"),
    "re2-2024": ("//:all",),
}


def corpus_project(name: str) -> Project:
    """Unpacks the project and its dependencies, if that has not been done."""

    def ask(question: str) -> list[str]:
        script = ROOT / "tools" / "corpus"
        return subprocess.check_output([script, question, name], text=True).splitlines()

    root, patterns = Path(ask("path")[0]), PATTERNS.get(name, ("//...",))
    return Project(name, root, tuple(ask("flags")), patterns, UNBUILDABLE.get(name, ()))


@dataclass(frozen=True)
class Tool:
    """Thyme or Bazel, with an output base of its own."""

    program: tuple[str, ...]
    output_base: Path

    def argv(self, project: Project, command: str, *args: str) -> list[str]:
        startup = [f"--output_base={self.output_base}", "--nohome_rc", "--nosystem_rc"]
        flags = ["--lockfile_mode=off", *project.flags]
        if command in ("build", "test", "run", "aquery", "cquery"):
            flags.append("--symlink_prefix=/")
        return [*self.program, *startup, command, *(flags if command != "shutdown" else []), *args]

    def run(self, project: Project, command: str, *args: str, codes: tuple[int, ...] = (0,)) -> str:
        """Returns standard output; raises with standard error if the exit code is not expected."""
        argv = self.argv(project, command, *args)
        done = subprocess.run(argv, cwd=project.root, capture_output=True, text=True)
        if done.returncode not in codes:
            raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stderr[-4000:]}")
        return done.stdout


def thyme(output_base: Path) -> Tool:
    """The program that THYME names, or else the release build."""
    program = Path(os.environ.get("THYME", ROOT / "build" / "thyme")).absolute()
    return Tool((str(program),), output_base)


def bazel(output_base: Path, *, server: bool = False) -> Tool:
    oracle = (str(ROOT / "tools" / "oracle"), BAZEL_VERSION)
    # For one short run, the JVM's optimising compiler costs more than it saves.
    once = ("--batch", "--host_jvm_args=-XX:TieredStopAtLevel=1")
    return Tool(oracle if server else (*oracle, *once), output_base)
