"""That no command escapes the scenes, and that what the pages name exists."""

import re

import pytest

from tests.conftest import ROOT, THYME
from tests.docs.pages import PAGES, Block, blocks, prose
from tests.docs.terminal import Terminal
from tools import reference

LOOKS_LIKE_A_COMMAND = re.compile(
    r"^(\$ |\./|tools/\w+( [a-z-]|$)|(thyme|pip|python3?|pytest|cmake|apt-get|cd) (?!\[))", re.M
)


def scenes_that_ci_runs():
    scripts = ["pyproject.toml", ".ci/run", "tools/check_windows"]
    text = "".join((ROOT / script).read_text() for script in scripts)
    return {
        scene
        for suite in set(re.findall(r"[ \"](tests/\w+)(?=[\s\"])", text))
        for test in (ROOT / suite).glob("test_*.py")
        for scene in re.findall(r'^@shown\("([\w-]+)"\)', test.read_text(), re.MULTILINE)
    }


def faults(found):
    scenes = scenes_that_ci_runs()
    for block in found:
        if block.is_run and block.scene not in scenes:
            yield f"{block}: no suite of .ci/run has the scene '{block.scene}'"
        elif not block.is_run and LOOKS_LIKE_A_COMMAND.search(block.text):
            yield f"{block}: fence these commands as sh or console"


def test_every_shown_command_is_run_by_a_suite():
    assert list(faults(blocks())) == [], "tests/docs/pages.py says how blocks are run"


@pytest.mark.parametrize(
    ("language", "scene", "text"),
    [("sh", "nowhere", "true\n"), ("", "", "thyme build //...\n"), ("text", "", "$ ls\n")],
)
def test_a_command_that_nothing_runs_is_noticed(language, scene, text):
    assert len(list(faults([Block(PAGES[0], 1, language, scene, text)]))) == 1


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("sh", "thyme version --no_such_flag\ntrue\n"),
        ("sh", "true --remote_cache=https://cache.example\n"),
        ("console", "$ echo one\none\n$ echo two\nt...n\n"),
        ("console", "$ false\n"),
    ],
)
def test_a_block_that_does_not_work_as_written_fails(ws, language, text):
    with pytest.raises(AssertionError):
        Terminal(ws).run(Block(PAGES[0], 1, language, "", text))


def test_commands_in_running_text_name_what_exists():
    """These are fragments, which cannot be run."""
    tables = reference.read_tables(THYME)
    commands = {command["name"] for command in tables["commands"]}
    flags = {(c, flag["name"]) for flag in tables["flags"] for c in flag["commands"]}
    unknown = []
    for page in PAGES:
        text = prose(page)
        for command, rest in re.findall(r"`thyme ([a-z][\w-]*)([^`]*)`", text):
            if command not in commands:
                unknown.append(f"{page.name}: thyme {command}")
            for flag in re.findall(r" --([a-z]\w*)", rest.partition(" -- ")[0]):
                if not flags & {(command, flag), (command, flag.removeprefix("no"))}:
                    unknown.append(f"{page.name}: thyme {command} --{flag}")
        for module in re.findall(r"`python3 -m ((?:tools|tests|bench)[\w.]*)", text):
            path = ROOT / module.replace(".", "/")
            if not (path.with_suffix(".py").exists() or (path / "__main__.py").exists()):
                unknown.append(f"{page.name}: python3 -m {module}")
    assert unknown == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_every_page_has_one():
    broken, linked = [], set()
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
            target = (page.parent / path).resolve() if path else page
            linked |= {target} - {page}
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    assert set(ROOT.glob("docs/**/*.md")) - linked == set()
