"""Turns what a test has left in COVERAGE_DIR into its COVERAGE_OUTPUT_FILE.

It reads gcov's counts, LLVM's profiles, and any *.dat file in lcov's format, and keeps the sources
that COVERAGE_MANIFEST lists. Beside that list, MANIFEST.notes has lines of three fields with tabs
between them. All paths in both are from the execution root.

    tool NAME PATH     gcov, llvm-cov or llvm-profdata of the C++ toolchain
    object PATH        an object file that was compiled for coverage
    alias PATH SOURCE  the compiler sees that header under another path
"""

from __future__ import annotations

import gzip
import json
import os
import posixpath
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lcov import Report, Source, read_lines

TOOL_VARIABLES = {
    "gcov": "COVERAGE_GCOV_PATH",
    "llvm-cov": "LLVM_COV",
    "llvm-profdata": "LLVM_PROFDATA",
}


def below_root(path: str) -> str:
    """Of an output, wherever the execution root was when it was made."""
    return path[path.rindex("/bazel-out/") + 1 :] if "/bazel-out/" in path else path


class Collector:
    def __init__(self, manifest: str) -> None:
        self.root = Path(manifest[: Path(manifest).as_posix().rindex("/bazel-out/")])
        self.names = {path: path for path in read_lines(manifest)}
        self.tools: dict[str, str] = {}
        self.objects: list[str] = []
        for line in read_lines(manifest + ".notes"):
            kind, first, second = line.split("\t")
            if kind == "tool":
                self.tools[first] = second
            elif kind == "object":
                self.objects.append(first)
            elif second in self.names:
                self.names[first] = second
        self.report = Report(self.rename)

    def rename(self, path: str) -> str | None:
        path = path.replace(os.sep, "/")
        for root in "/proc/self/cwd/", f"{self.root.as_posix()}/":
            path = path[len(root) :] if path.startswith(root) else path
        return self.names.get(posixpath.normpath(path))

    def tool(self, name: str) -> Path:
        path = os.environ.get(TOOL_VARIABLES[name]) or self.tools.get(name)
        if not path:
            raise LookupError(f"the C++ toolchain has no {name} among its tool_paths")
        return self.root / path

    def add_counts(self, counts: Path, scratch: Path) -> None:
        """gcov wants the compiler's notes beside the counts, and writes where it runs."""
        notes = below_root(counts.with_suffix(".gcno").as_posix())
        if notes not in self.names:
            return
        shutil.copyfile(self.root / notes, counts.with_suffix(".gcno"))
        gcov = self.tool("gcov")
        start: list[str | Path] = [gcov, "gcov"] if "llvm-cov" in gcov.name else [gcov]
        options = shlex.split(os.environ.get("COVERAGE_GCOV_OPTIONS", ""))
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            run([*start, "-i", "-b", *options, counts], folder)
            for path in sorted(Path(folder).iterdir()):
                (read_gcov_json if path.suffix == ".gz" else read_gcov_text)(self.report, path)

    def add_profiles(self, profiles: list[Path], folder: Path) -> None:
        merged, listing, exported = (folder / f"llvm.{end}" for end in ("data", "args", "lcov"))
        run([self.tool("llvm-profdata"), "merge", "-o", merged, *profiles], self.root)
        first, *others = self.objects
        words = [first, *(f"-object={path}" for path in others)]
        listing.write_bytes(os.fsencode(shlex.join(words)))
        export = ["export", "-format=lcov", f"-instr-profile={merged}", f"@{listing}"]
        exported.write_bytes(run([self.tool("llvm-cov"), *export], self.root))
        self.report.read(str(exported))


def run(command: list[str | Path], folder: str | Path) -> bytes:
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if done.returncode:
        sys.stderr.buffer.write(done.stderr)
        raise LookupError(
            f"{command[0]} failed with exit code {done.returncode}; "
            "it must be of the compiler's own version"
        )
    return done.stdout


def read_gcov_json(report: Report, path: Path) -> None:
    """From GCC 9 on. A line of a template comes once for each function that is made of it."""
    for file in json.loads(os.fsdecode(gzip.decompress(path.read_bytes())))["files"]:
        source = report.source(file["file"])
        for function in file["functions"]:
            source.starts[function["name"]] = function["start_line"]
            source.calls[function["name"]] += function["execution_count"]
        for line in file["lines"]:
            source.lines[line["line_number"]] += line["count"]
            for number, branch in enumerate(line["branches"]):
                count = branch["count"] if line["count"] else None
                source.add_branch(line["line_number"], 0, number, count)


def read_gcov_text(report: Report, path: Path) -> None:
    """From llvm-cov and older GCCs, which say only whether a branch was taken."""
    source = Source()
    branches_seen: Counter[str] = Counter()
    for text in read_lines(str(path)):
        kind, _, value = text.partition(":")
        fields = value.split(",")
        if kind == "file":
            source = report.source(value)
            branches_seen.clear()
        elif kind == "function":
            source.starts[fields[-1]] = int(fields[0])
            source.calls[fields[-1]] += int(fields[-2])
        elif kind == "lcount":
            source.lines[int(fields[0])] += int(fields[1])
        elif kind == "branch":
            count = {"taken": 1, "nottaken": 0}.get(fields[1])
            source.add_branch(int(fields[0]), 0, branches_seen[fields[0]], count)
            branches_seen[fields[0]] += 1


def main() -> None:
    folder = Path(os.environ["COVERAGE_DIR"])
    collector = Collector(os.environ["COVERAGE_MANIFEST"])
    for fault in folder.glob("*.fault"):
        raise LookupError(fault.read_text())
    for counts in sorted(folder.rglob("*.gcda")):
        collector.add_counts(counts, folder)
    profiles = sorted(folder.glob("*.profraw"))
    if profiles and collector.objects:
        collector.add_profiles(profiles, folder)
    for path in sorted(folder.rglob("*.dat")):
        collector.report.read(str(path))
    collector.report.write(os.environ["COVERAGE_OUTPUT_FILE"])


if __name__ == "__main__":
    try:
        main()
    except (LookupError, OSError) as error:
        sys.exit(f"-- The test passed, but its coverage cannot be collected: {error} --")
