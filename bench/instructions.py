"""Counts the instructions of Thyme's main paths, and fails if one is past its stored bound.

    python3 -m bench.instructions [--record]

A count hardly depends on the machine's load, so this shows a slowdown where a clock would not.
--record stores each count, with a margin for other processors and C libraries, as its new bound.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import starlark
from bench.incremental import BUILD_LINE, SOURCE_LINE
from bench.rows import NO_SANDBOX, build_argv, build_ms
from bench.workloads import editing, workload
from tools import projects

BOUNDS = Path(__file__).with_name("instruction_bounds.json")
MARGIN, SLACK = 1.15, 500_000
TARGETS = 1000


def count(argv: list[str], cwd: Path) -> int:
    """Of all its threads."""
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={scratch}/%p"]
        with subprocess.Popen(
            ["valgrind", *options, *argv], cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            printed = process.communicate()[0].decode()
        if process.returncode != 0:
            raise RuntimeError(f"{argv} failed:\n{printed[-4000:]}")
        return int(re.findall(r"summary: (\d+)", Path(scratch, str(process.pid)).read_text())[0])


def counts(folder: Path) -> Iterator[tuple[str, int]]:
    real, cheap = (workload(f"{kind}-{TARGETS}", folder) for kind in ("synthetic", "cheap"))
    thyme = projects.thyme(real.folder / "thyme")
    yield "version", count([*thyme.program, "version"], real.project.root)

    build_ms(thyme, real.project, "--nobuild")
    with editing(real.project.root / real.spots.build_file, BUILD_LINE) as edit:
        edit.apply()
        argv = build_argv(thyme, real.project, "--nobuild")
        yield "analysis of C rules", count(argv, real.project.root)

    # Under Valgrind, Thyme cannot start commands, so a run before leaves their results in a cache.
    thyme, other = (projects.thyme(cheap.folder / name) for name in ("thyme", "other"))
    flags = NO_SANDBOX, f"--disk_cache={folder / 'cache'}", "--incompatible_strict_action_env"
    root = cheap.project.root

    def cached_build() -> int:
        build_ms(other, cheap.project, *flags)
        return count(build_argv(thyme, cheap.project, *flags), root)

    yield "Starlark rules, from a cache", cached_build()
    build_ms(thyme, cheap.project, *flags)
    yield "nothing to do", cached_build()
    for name, path, line in (
        ("one source edited", cheap.spots.source, SOURCE_LINE),
        ("one BUILD file edited", cheap.spots.build_file, BUILD_LINE),
    ):
        with editing(root / path, line) as edit:
            edit.apply()
            yield name, cached_build()
        build_ms(thyme, cheap.project, *flags)

    for program in starlark.PROGRAMS:
        project = starlark.workspace_for(program, folder / "starlark")
        yield program.name, count(thyme.argv(project, "query", "//:x"), project.root)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--record", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        found = dict(counts(Path(scratch)))
    if args.record:
        bounds = {
            name: int(float(f"{number * MARGIN + SLACK:.3g}")) for name, number in found.items()
        }
        BOUNDS.write_text(json.dumps(bounds, indent=2) + "\n")

    bounds = json.loads(BOUNDS.read_text())
    for name, number in found.items():
        print(f"{name:30} {number:15,}  {number / bounds[name]:4.0%} of its bound")
    too_slow = [name for name, number in found.items() if number > bounds[name]]
    if too_slow:
        print(f"Past the bound: {', '.join(too_slow)}. If that is meant, run this with --record.")
    return 1 if too_slow else 0


if __name__ == "__main__":
    sys.exit(main())
