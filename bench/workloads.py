"""The workspaces that are measured, and the edits that are made in them."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tools import projects
from tools.projects import Project

MOST_TARGETS_FOR_BAZEL = 10_000


@dataclass(frozen=True)
class Spots:
    source: str = ""  # of a program that nothing depends on
    program: str = ""  # its label
    build_file: str = ""
    bzl_file: str = ""
    slice: tuple[str, ...] = ("//...",)  # what a full build takes
    patterns: tuple[str, ...] = ()  # what the other rows take, if not all that the corpus builds


CORPUS_SPOTS = {
    "abseil": Spots(
        "absl/strings/ascii_test.cc",
        "//absl/strings:ascii_test",
        "absl/strings/BUILD.bazel",
        "absl/copts/configure_copts.bzl",
        ("//absl/flags:parse", "//absl/status:statusor", "//absl/random"),
    ),
    "protobuf": Spots(
        "src/google/protobuf/compiler/main.cc",
        "//:protoc",
        "BUILD.bazel",
        "build_defs/cpp_opts.bzl",
        ("//:protobuf_lite",),
        ("//:protoc", "//:protobuf", "//:protobuf_lite"),
    ),
}


@dataclass(frozen=True)
class Workload:
    project: Project  # a copy, which may be edited
    folder: Path  # for that copy and for output bases
    spots: Spots
    kind: str  # "corpus", "synthetic" or "cheap"
    size: int = 0  # targets, of a generated workspace

    @property
    def runs_bazel(self) -> bool:
        return self.kind != "cheap" and self.size <= MOST_TARGETS_FOR_BAZEL

    @property
    def quick_runs(self) -> int:
        return 31 if self.size <= MOST_TARGETS_FOR_BAZEL else 9

    @property
    def edit_runs(self) -> int:
        return 11 if self.kind == "corpus" else 5

    def sibling(self, size: int) -> "Workload":
        return workload(f"{self.kind}-{size}", self.folder.parent)


def generated_spots(root: Path) -> Spots:
    """A test of the top layer, and the middle package of the middle layer."""
    layers = sorted(root.glob("layer*"))

    def middle(layer: Path) -> Path:
        packages = sorted(layer.glob("*/*"), key=lambda path: int(path.name[3:]))
        return packages[len(packages) // 2].relative_to(root)

    top = middle(layers[-1])
    build_file = f"{middle(layers[len(layers) // 2])}/BUILD"
    return Spots(f"{top}/lib5_test.c", f"//{top}:lib5_test", build_file, "build/macros.bzl")


def workload(name: str, parent: Path) -> Workload:
    folder = parent / name
    root = folder / "workspace"
    kind, _, size = name.partition("-")
    if kind in ("synthetic", "cheap"):
        if not root.exists():
            cheap = ["--cheap"] if kind == "cheap" else []
            subprocess.run([projects.ROOT / "tools" / "synthetic", root, size, *cheap], check=True)
        return Workload(Project(name, root), folder, generated_spots(root), kind, int(size))
    project = projects.corpus_project(name)
    if not root.exists():
        shutil.copytree(project.root, root, symlinks=True)
    spots = CORPUS_SPOTS.get(name, Spots())
    project = replace(project, root=root, patterns=spots.patterns or project.patterns)
    return Workload(project, folder, spots, "corpus")


@dataclass
class Edit:
    """Each `apply` leaves the file with its first text and a last line that is new to the tool."""

    path: Path
    original: str
    line: str
    count: int = 0

    def apply(self, variants: int = 1_000_000) -> None:
        self.count += 1
        self.path.write_text(f"{self.original}\n{self.line.format(self.count % variants)}\n")


@contextmanager
def editing(path: Path, line: str) -> Iterator[Edit]:
    edit = Edit(path, path.read_text(), line)
    try:
        yield edit
    finally:
        path.write_text(edit.original)
