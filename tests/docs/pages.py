"""The commands that the manual shows, taken from the pages themselves.

A block fenced as `sh` is a script that must succeed. One fenced as `console` has commands after
`$ `, each followed by lines that it must print, in which `...` stands for any text. A block runs
in the scene that its fence names, as in ```sh scene=spelling, or else in `wordcount`. A scene is
a test, in the suite that has what it needs:

    @shown("spelling")
    def test_wheels(ws, block):
        Terminal(ws, "spelling").run(block)
"""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.conftest import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/README.md")])
FENCE = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
DEFAULT_SCENE = "wordcount"
SCENES_OF_PAGES = {"performance.md": "bench"}


@dataclass
class Block:
    page: Path
    line: int
    language: str
    scene: str
    text: str

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def is_run(self):
        return self.language in ("sh", "console")

    def commands(self):
        """The lines of a script, without comments."""
        lines = (re.sub(r"(^|\s+)#.*", "", line) for line in self.text.splitlines())
        return [line for line in lines if line]


def blocks(pages=PAGES):
    for page in pages:
        text = page.read_text()
        for fence in FENCE.finditer(text):
            indent, language, rest, body = fence.groups()
            scene = rest.strip().removeprefix("scene=") or SCENES_OF_PAGES.get(
                page.name, DEFAULT_SCENE
            )
            line = text.count("\n", 0, fence.start()) + 1
            yield Block(page, line, language, scene, re.sub(f"(?m)^{indent}", "", body))


def prose(page):
    return FENCE.sub("", page.read_text())


def shown(scene):
    """Runs a test once for each block of that scene."""
    chosen = [block for block in blocks() if block.is_run and block.scene == scene]
    assert chosen, f"no page has a block in the scene {scene}"
    return pytest.mark.parametrize("block", chosen, ids=str)
