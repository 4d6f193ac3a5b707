"""Compares Thyme's compile and link commands for a corpus project with real Bazel's.

    python3 -m tools.compare_aquery re2 [-- BUILD FLAGS]

Actions are paired by their primary output. Exits 1 if any pair differs in its arguments or its
environment, or if an action has no partner, apart from what is listed below.
"""

import argparse
import difflib
import re
import sys
import tempfile
from pathlib import Path

from tools import aquery, projects

MNEMONICS = {"CppCompile", "CppArchive", "CppLink", "CcStrip"}

# What is made the same on both sides before comparing: pattern, replacement, reason.
DIFFERENCES = [
    (r"ST-[0-9a-f]{12}", "ST-HASH", "the hash in a configuration's folder name is each tool's own"),
]

# Bazel plans to build its launcher for Windows below every py_binary and sh_binary, and never does
# on Linux.
ONLY_IN_BAZEL = "/external/bazel_tools/src/"

Commands = dict[str, list[str]]


def normalize(word: str) -> str:
    for pattern, replacement, _ in DIFFERENCES:
        word = re.sub(pattern, replacement, word)
    return word


def commands(graph: aquery.ActionGraph) -> Commands:
    """By primary output: the environment, then the arguments with parameter files read in."""
    found: Commands = {}
    for action in graph.actions:
        if action.mnemonic not in MNEMONICS or ONLY_IN_BAZEL in action.outputs[0]:
            continue
        words = [f"{name}={value}" for name, value in sorted(action.env.items())]
        for word in action.arguments:
            words += action.param_files.get(word[1:], [word]) if word[:1] == "@" else [word]
        found[normalize(action.outputs[0])] = [normalize(word) for word in words]
    return found


def differences(bazel: Commands, thyme: Commands) -> list[str]:
    """One text for each action that differs."""
    found = [f"only Bazel makes {output}" for output in sorted(bazel.keys() - thyme.keys())]
    found += [f"only Thyme makes {output}" for output in sorted(thyme.keys() - bazel.keys())]
    for output in sorted(bazel.keys() & thyme.keys()):
        if bazel[output] != thyme[output]:
            lines = difflib.unified_diff(bazel[output], thyme[output], lineterm="", n=1)
            found.append("\n  ".join([f"{output} (- Bazel, + Thyme)", *list(lines)[2:]]))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project")
    parser.add_argument("flags", nargs="*", help="passed to both tools")
    parser.add_argument("--answer", type=Path, help="Bazel's jsonproto: read, or written if absent")
    parser.add_argument("--show", type=int, default=5, help="how many differences to print")
    args = parser.parse_args()

    project = projects.corpus_project(args.project)
    with tempfile.TemporaryDirectory() as scratch:
        ours = aquery.ask(projects.thyme(Path(scratch, "thyme")), project, *args.flags)
        if args.answer and args.answer.exists():
            theirs = args.answer.read_text()
        else:
            theirs = aquery.ask(projects.bazel(Path(scratch, "bazel")), project, *args.flags)
            if args.answer:
                args.answer.write_text(theirs)

    expected = commands(aquery.ActionGraph(theirs))
    found = differences(expected, commands(aquery.ActionGraph(ours)))
    for text in found[: args.show]:
        print(text)
    print(f"{args.project}: {len(expected)} commands, {len(found)} differ")
    return 1 if found or not expected else 0


if __name__ == "__main__":
    sys.exit(main())
