"""Reads, merges and writes lcov's tracefiles.

    lcov.py LIST OUTPUT     merges the files that LIST names, one a line

Text is kept in the file system's encoding, so that any name of a source survives.
"""

from __future__ import annotations

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

# The last line of a function is optional, and a name may have commas.
FUNCTION = re.compile(r"(\d+),(?:\d+,)?(.*)")


def read_lines(path: str) -> list[str]:
    with open(path, "rb") as file:
        return [os.fsdecode(line) for line in file.read().splitlines()]


class Source:
    """The counts of one file. A branch has None if its line was never reached."""

    def __init__(self) -> None:
        self.lines: Counter[int] = Counter()
        self.calls: Counter[str] = Counter()
        self.starts: dict[str, int] = {}
        self.branches: dict[tuple[int, int, int], int | None] = {}

    def add_branch(self, line: int, block: int, number: int, count: int | None) -> None:
        before = self.branches.get((line, block, number))
        self.branches[line, block, number] = count if before is None else before + (count or 0)

    def fields(self) -> Iterator[str]:
        names = sorted(self.starts, key=lambda name: (self.starts[name], name))
        yield from (f"FN:{self.starts[name]},{name}" for name in names)
        yield from (f"FNDA:{self.calls[name]},{name}" for name in names)
        yield f"FNF:{len(names)}"
        yield f"FNH:{sum(self.calls[name] > 0 for name in names)}"
        for (line, block, number), count in sorted(self.branches.items()):
            yield f"BRDA:{line},{block},{number},{'-' if count is None else count}"
        if self.branches:
            yield f"BRF:{len(self.branches)}"
            yield f"BRH:{sum(map(bool, self.branches.values()))}"
        yield from (f"DA:{line},{count}" for line, count in sorted(self.lines.items()))
        yield f"LH:{sum(count > 0 for count in self.lines.values())}"
        yield f"LF:{len(self.lines)}"


class Report:
    def __init__(self, rename: Callable[[str], str | None] = str) -> None:
        """`rename` gives the name under which a source is kept, or None to leave it out."""
        self.rename = rename
        self.sources: defaultdict[str, Source] = defaultdict(Source)

    def source(self, path: str) -> Source:
        name = self.rename(path)
        return Source() if name is None else self.sources[name]

    def read(self, path: str) -> None:
        source = Source()
        branches_seen: Counter[str] = Counter()
        for number, text in enumerate(read_lines(path), 1):
            kind, _, value = text.partition(":")
            try:
                if kind == "SF":
                    source = self.source(value)
                    branches_seen.clear()
                else:
                    read_field(source, kind, value, branches_seen)
            except ValueError:
                sys.exit(f"{path}:{number}: '{text}' is not a line of lcov")

    def write(self, path: str) -> None:
        with open(path, "wb") as file:
            for name, source in sorted(self.sources.items()):
                lines = [f"SF:{name}", *source.fields(), "end_of_record", ""]
                file.write(os.fsencode("\n".join(lines)))


def read_field(source: Source, kind: str, value: str, branches_seen: Counter[str]) -> None:
    """Totals are counted anew, and so are passed over."""
    if kind == "DA":
        line, count, *_ = value.split(",")
        source.lines[int(line)] += int(count)
    elif kind == "FN":
        if not (match := FUNCTION.fullmatch(value)):
            raise ValueError
        source.starts[match[2]] = int(match[1])
    elif kind == "FNDA":
        count, name = value.split(",", 1)
        source.calls[name] += int(count)
    elif kind == "BRDA":
        line, block, *words, count = value.split(",")
        # coverage.py describes a branch in words, which lcov 1 does not take.
        name = ",".join(words)
        number = int(name) if name.isdigit() else branches_seen[line]
        branches_seen[line] += 1
        source.add_branch(int(line), int(block), number, None if count == "-" else int(count))


def main(list_path: str, output: str) -> None:
    report = Report()
    for path in read_lines(list_path):
        report.read(path)
    report.write(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
