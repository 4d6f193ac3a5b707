"""Cuts starlark-go's conformance files into programs, with chosen statements left out.

A file is a series of chunks, parted by `---`. A comment that starts with `###` marks a line that
must fail. Lines count from 1, and every program keeps the line numbers of its file.

Two things are respelled, since Bazel's dialect would refuse nearly every file for them: `assert`,
which it reserves, and tabs in indents.
"""

import re
from dataclasses import dataclass

# Strings and comments, in which brackets do not count; brackets; and line ends.
PIECE = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\''''
    r"""|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'|#[^\n]*|\\\n|[][(){}\n]""",
    re.DOTALL,
)
ASSERT = re.compile(r"\bassert\b(?!\.star)")


@dataclass(frozen=True)
class Statement:
    first: int
    last: int  # of the statement's own lines
    end: int  # of the block under it, or `last`
    must_fail: bool


@dataclass(frozen=True)
class Program:
    text: str
    failing: Statement | None  # None if it must succeed


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


class Chunk:
    def __init__(self, first: int, lines: list[str]) -> None:
        self.first = first
        self.lines = dict(enumerate(lines, first))
        spans = self._logical_lines("\n".join(lines) + "\n")
        for start, _ in spans:
            line = self.lines[start]
            self.lines[start] = indent_of(line).expandtabs() + line.lstrip()
        self.statements = {start: self._statement(spans, i) for i, (start, _) in enumerate(spans)}

    def _logical_lines(self, text: str) -> list[tuple[int, int]]:
        spans = []
        start = line = self.first
        depth = 0
        for piece in PIECE.findall(text):
            depth += (piece in "([{") - (piece in ")]}")
            if piece == "\n" and depth <= 0:
                spans.append((start, line))
                start, depth = line + 1, 0
            line += piece.count("\n")
        if start < line:
            spans.append((start, line - 1))
        return [span for span in spans if self.lines[span[0]].strip()[:1] not in ("", "#")]

    def _statement(self, spans: list[tuple[int, int]], index: int) -> Statement:
        first, last = spans[index]
        end = last
        for start, stop in spans[index + 1 :]:
            if len(indent_of(self.lines[start])) <= len(indent_of(self.lines[first])):
                break
            end = stop
        must_fail = any("###" in self.lines[n] for n in range(first, last + 1))
        return Statement(first, last, end, must_fail)

    def text_without(self, left_out: set[int]) -> str:
        """A statement goes with its block. Any other line, such as a table's row, goes alone."""
        lines = {n: "" if n in left_out else line for n, line in self.lines.items()}
        for first in sorted(left_out & self.statements.keys(), reverse=True):
            lines.update(dict.fromkeys(range(first, self.statements[first].end + 1), ""))
            lines[first] = indent_of(self.lines[first]) + "pass"
        return ASSERT.sub("assert_", "\n" * (self.first - 1) + "\n".join(lines.values()) + "\n")

    def programs(self, left_out: set[int], in_order: bool) -> list[Program]:
        """Thyme stops at the first fault, so each marked statement gets a program of its own.

        If faults are met `in_order`, reaching one shows that all before it holds. Otherwise one
        more program, with no marked statement, shows that.
        """
        gone = [self.statements[n] for n in left_out & self.statements.keys()]
        marked = {
            n
            for n, statement in self.statements.items()
            if statement.must_fail and not any(s.first <= n <= s.end for s in gone)
        }
        programs = [
            Program(self.text_without(left_out | marked - {n}), self.statements[n])
            for n in sorted(marked)
        ]
        if not (in_order and marked):
            programs.append(Program(self.text_without(left_out | marked), None))
        return programs


def split(text: str) -> list[Chunk]:
    chunks = []
    lines: list[str] = []
    for number, line in enumerate([*text.split("\n"), "---"], 1):
        if line == "---":
            chunks.append(Chunk(number - len(lines), lines or [""]))
            lines = []
        else:
            lines.append(line)
    return chunks
