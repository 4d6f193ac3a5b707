"""Reads the era table. As a program, rewrites the table in docs/eras.md from it."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "eras.md"
MARK = "<!-- The rest of this page is written by `python3 -m tools.eras`. -->\n"

Version = tuple[int, ...]

BOUND = r"(FIRST|NEVER|V\(\d+, \d+\))"
ENTRY = re.compile(
    rf"^/\* ---- (.*?) ---- \*/|^ERA(_IF|_UNLESS)?\((\w+),\s+{BOUND},\s+{BOUND},\s+"
    r'(?:"(\w+)",\s+)?((?:"(?:[^"\\]|\\.)*"\s*)+)\)',
    re.MULTILINE,
)


@dataclass(frozen=True)
class Row:
    section: str
    name: str
    start: Version  # empty if it holds from the first
    end: Version  # the first in which it no longer does; empty if there is none
    flag: str | None
    flag_turns_on: bool
    doc: str

    def flag_for(self, holds: bool) -> str:
        return f"--{'' if holds == self.flag_turns_on else 'no'}{self.flag}"


def parse_version(text: str) -> Version:
    return tuple(int(number) for number in re.findall(r"\d+", text))


def read_rows() -> list[Row]:
    rows, section = [], ""
    table = (ROOT / "src" / "era" / "era.def").read_text()
    for heading, kind, name, start, end, flag, literals in ENTRY.findall(table):
        if heading:
            section = heading
            continue
        doc = re.sub(r"\\(.)", r"\1", "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', literals)))
        span = parse_version(start), parse_version(end)
        rows.append(Row(section, name, *span, flag or None, kind == "_IF", doc))
    return rows


def page() -> str:
    lines, section = [], ""
    for row in read_rows():
        if row.section != section:
            section = row.section
            lines += ["", f"### {section}", "", "| Bazel | What holds | Flag that makes it hold |"]
            lines.append("|---|---|---|")
        ends = [("from", row.start), ("before", row.end)]
        span = ", ".join(f"{word} {version[0]}.{version[1]}" for word, version in ends if version)
        flag = f"`{row.flag_for(True)}`" if row.flag else ""
        doc = row.doc.replace("|", "\\|")
        lines.append(f"| {span} | {doc} | {flag} |")
    return PAGE.read_text().partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
