"""The pages that are made from the program's tables, and what `cmake --install` puts in place."""

import json
import re
import subprocess

import pytest

from tests.conftest import ROOT, THYME
from tools import reference


@pytest.fixture(scope="module")
def tables():
    return reference.read_tables(THYME)


def test_the_reference_and_the_man_page_are_current():
    stale = [path.name for path, text in reference.files(THYME).items() if path.read_text() != text]
    assert stale == [], f"run: THYME={THYME} python3 -m tools.reference"


def test_help_and_the_tables_agree_on_a_commands_flags(ws, tables):
    for command in ("run", "query", "configure"):
        shown = re.findall(r"^  --(?:\[no])?([\w:]+)", ws.run("help", command).out, re.MULTILINE)
        assert shown == sorted(f["name"] for f in tables["flags"] if command in f["commands"])
    assert "takes no topic" in ws.run("help", "--json", "run", code=2).err


def test_what_is_listed_as_not_supported_is_refused_by_name(ws, tables):
    assert "mobile-install" in tables["missing_commands"]
    for command in tables["missing_commands"]:
        assert f"no command '{command}'" in ws.run(command, code=2).err

    rules = [rule["name"] for rule in tables["rules"] if not rule["supported"]]
    assert "java_library" in rules and "py_library" not in rules
    ws.write({"BUILD": "".join(f'{rule}(name = "t{i}")\n' for i, rule in enumerate(rules))})
    refusals = ws.run("build", "-k", *(f":t{i}" for i in range(len(rules))), code=1).err
    errors = [line for line in refusals.splitlines() if line.startswith("ERROR")]
    assert [rule for rule in rules if not any(rule in line for line in errors)] == []


def test_every_attribute_of_a_built_in_rule_is_explained(ws):
    rules = json.loads(ws.run("help", "--json").out)["rules"]
    rows = [(rule["name"], row) for rule in rules for row in rule.get("attributes", [])]
    assert len(rows) > 100
    assert [(rule, row["name"]) for rule, row in rows if row["supported"] and not row["help"]] == []


def test_the_man_page_renders_with_every_command_and_flag(tables):
    page = ROOT / "share/man/man1/thyme.1"
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", page]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    terms = set(re.findall(r"^ {7}(?:--(?:\[no])?)?([\w:-]+)", done.stdout, re.MULTILINE))
    assert {row["name"] for row in tables["commands"] + tables["flags"]} | {"36"} <= terms


def test_an_installation_has_them_where_man_and_the_shells_look(tmp_path):
    subprocess.run(["cmake", "--install", THYME.parent, "--prefix", tmp_path], check=True)
    for name in (
        "man/man1/thyme.1",
        "bash-completion/completions/thyme",
        "zsh/site-functions/_thyme",
    ):
        assert (tmp_path / "share" / name).read_bytes() == (ROOT / "share" / name).read_bytes()
