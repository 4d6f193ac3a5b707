"""Writes docs/reference/ and the man page from the program's own tables.

Run it after a change to a command, flag or built-in rule. THYME names the program, by default
build/thyme.
"""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tools import eras
from tools.projects import BAZEL_VERSION, ROOT

Row = dict[str, Any]
Tables = dict[str, list[Row]]

NOTICE = "Written by `python3 -m tools.reference` from the tables in src/."

# The built-in rules that are written in Starlark have no table, but a page.
STARLARK_RULES = {"py_runtime": "python.md#rules"}
STARLARK_RULES |= dict.fromkeys(
    ("proto_library", "cc_proto_library", "proto_lang_toolchain"), "protobuf.md"
)


def read_tables(thyme: Path) -> Tables:
    command = [str(thyme), "--ignore_all_rc_files", f"--era={BAZEL_VERSION}", "help", "--json"]
    tables: Tables = json.loads(subprocess.check_output(command, cwd=tempfile.gettempdir()))
    return tables


def by_name(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row["name"])


def usage(command: Row) -> str:
    return f"{command['name']} {command['arguments']}".strip()


def spelling(flag: Row) -> str:
    text = f"--{'[no]' * flag['switch']}{flag['name']}"
    text += f"={flag['value']}" if flag["value"] else ""
    return f"{text}, -{flag['short']}" if flag["short"] else text


def description(flag: Row) -> str:
    return f"{flag['help']}{' May be repeated.' * flag['repeats']}"


def takers_of(tables: Tables, name: str) -> list[str]:
    return next(list(flag["commands"]) for flag in tables["flags"] if flag["name"] == name)


def flag_groups(tables: Tables) -> Iterator[tuple[str, list[Row]]]:
    """The flags under a heading that says where they are taken, the most widely taken first."""
    like_build = takers_of(tables, "build")
    groups: dict[tuple[str, ...], list[Row]] = {}
    for flag in by_name(tables["flags"]):
        groups.setdefault(tuple(flag["commands"]), []).append(flag)
    for takers in sorted(groups, key=lambda names: ("startup" not in names, -len(names), names)):
        if "startup" in takers:
            heading = "Before the command" if len(takers) == 1 else "Before or after the command"
        elif len(takers) == len(tables["commands"]):
            heading = "Of every command"
        elif "build" in takers:
            others = "".join(f", {name}" for name in takers if name not in like_build)
            heading = f"Of the commands that analyse{others}"
        else:
            heading = "Of " + ", ".join(takers)
        yield heading, groups[takers]


def ignored_groups(tables: Tables, *, fixed: bool) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for flag in by_name(tables["ignored_flags"]):
        if (flag["only"] is not None) == fixed:
            value = f"={flag['only']}" if fixed else ""
            groups.setdefault(flag["reason"], []).append(f"--{flag['name']}{value}")
    return dict(sorted(groups.items()))


# ---- Markdown ----


def prose(text: str) -> str:
    """Help is plain text, but for what it has between backquotes."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([\\*<\[$]|(?<![^\W_])_)", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def code(text: str | None) -> str:
    return f"`{text}`" if text else ""


def codes(names: Iterable[Any]) -> str:
    return " ".join(code(name) for name in names)


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join(["| " + " | ".join(head) + " |", "|---" * len(head) + "|", *lines])


def page(title: str, parts: Iterable[str]) -> str:
    return "\n\n".join([f"# {title}", f"<!-- {NOTICE} -->", *parts]) + "\n"


def commands_page(tables: Tables) -> Iterator[str]:
    yield "[Commands](../commands.md) explains them, and [flags](flags.md) lists what they take."
    rows = (
        [
            code(usage(command)),
            prose(command["summary"]),
            "yes" * command["needs_workspace"],
            codes(command["rc_lines"].removeprefix("always common").split()),
        ]
        for command in tables["commands"]
    )
    yield table(["Command", "Does", "Needs a workspace", "Reads rc lines"], rows)
    yield "Each also reads the `always` and `common` lines of [rc files](../options.md#order)."
    yield "## Not supported"
    yield "These commands of Bazel are refused by name. Their lines in an rc file do no harm."
    yield codes(tables["missing_commands"])


def flags_page(tables: Tables) -> Iterator[str]:
    yield (
        "[Options](../options.md) has the syntax. The flags that flip one difference between\n"
        "Bazel's versions are in the [table of eras](../eras.md#the-table), and Bazel's other\n"
        "flags [at the end](#not-supported)."
    )
    yield f"The commands that analyse are {codes(takers_of(tables, 'build'))}."
    flips = {row.flag for row in eras.read_rows()}
    for heading, flags in flag_groups(tables):
        yield f"## {heading}"
        rows = (
            [code(spelling(flag)), code(flag["default"]), prose(description(flag))]
            for flag in flags
            if flag["name"] not in flips
        )
        yield table(["Flag", "Default", "Effect"], rows)
    for fixed, heading, lead in [
        (True, "Not supported", "Each is taken with the values shown, and refused with any other."),
        (False, "Without effect", "Each is taken with any value, and changes nothing."),
    ]:
        yield f"## {heading}\n\n{lead}"
        groups = ignored_groups(tables, fixed=fixed).items()
        yield table(["Because", "Flags"], ([prose(why), codes(names)] for why, names in groups))


def attribute_row(attribute: Row) -> list[str]:
    kind = attribute["type"]
    if attribute["values"]:
        kind = "one of " + codes(attribute["values"].split())
    default = attribute["default"]
    if default and default.startswith("--"):
        default = f"from {code(default)}"
    else:
        default = "required" if attribute["mandatory"] else code(default)
    meaning = prose(attribute["help"] or "")
    return [code(attribute["name"]), kind, default, meaning]


def rules_page(tables: Tables) -> Iterator[str]:
    rules = by_name(rule for rule in tables["rules"] if rule["supported"])
    described = [rule for rule in rules if "attributes" in rule]
    common = set.intersection(
        *(
            {*rule["common_attributes"], *(a["name"] for a in rule["attributes"])}
            for rule in described
        )
    )
    yield (
        "The rules that BUILD files call with no `load`. [CUDA](../cuda.md) and\n"
        "[Python](../python.md#other-entry-points) have more, which are loaded."
    )
    yield " ".join(f"[{code(rule['name'])}](#{rule['name']})" for rule in rules)
    yield f"Each takes Bazel's common attributes: {codes(sorted(common))}."
    for rule in rules:
        yield f"## {rule['name']}"
        if rule not in described:
            link = STARLARK_RULES[rule["name"]]
            yield f"It is written in Starlark. See [{link.partition('.')[0]}](../{link})."
            continue
        yield prose(rule["help"])
        if rows := [attribute_row(row) for row in rule["attributes"] if row["supported"]]:
            yield table(["Attribute", "Takes", "Default", "Meaning"], rows)
        if more := sorted(set(rule["common_attributes"]) - common):
            yield f"It also takes {codes(more)}."
        if refused := [row["name"] for row in rule["attributes"] if not row["supported"]]:
            yield f"Not supported, and refused unless left at the default: {codes(refused)}."
    yield "## Not supported"
    yield "These load, so that their packages do. A build that needs one is refused by its name."
    yield codes(rule["name"] for rule in by_name(tables["rules"]) if not rule["supported"])


# ---- The man page ----


def roff(text: str) -> str:
    for plain, escaped in [("\\", "\\e"), ("-", "\\-"), ("'", "\\(aq"), ("`", "\\(ga")]:
        text = text.replace(plain, escaped)
    return "\\&" + text if text.startswith(".") else text


def entry(term: str, text: str) -> str:
    breakable = roff(term).replace("|", "|\\:")
    return f".TP\n\\fB{breakable}\\fR\n{roff(text)}"


def exit_codes() -> list[tuple[str, str]]:
    section = (ROOT / "docs/commands.md").read_text().partition("## Exit codes")[2]
    return re.findall(r"^\| (\d+) \| (.*) \|$", section.replace("`", ""), re.MULTILINE)


def man_page(tables: Tables) -> Iterator[str]:
    yield f'.\\" {NOTICE}'
    yield '.TH THYME 1 "" Thyme\n.nh\n.ad l'
    yield ".SH NAME\nthyme \\- build, test and package an unchanged Bazel workspace"
    yield ".SH SYNOPSIS\n.B thyme\n[startup flags] COMMAND [flags] [arguments]"
    yield ".SH DESCRIPTION"
    yield "Commands, flags, rc files, exit codes and output paths are those of Bazel."
    yield "A flag, attribute or rule that Thyme does not have is refused by name."
    yield ".B thyme help ignored_flags\nlists the flags of Bazel that are not below."
    yield "The manual is in the folder docs of the sources."
    yield ".SH COMMANDS"
    yield from (entry(usage(command), command["summary"]) for command in tables["commands"])
    yield ".SH FLAGS"
    yield f"The commands that analyse are {roff(', '.join(takers_of(tables, 'build')))}."
    for heading, flags in flag_groups(tables):
        yield f".SS {heading}"
        for flag in flags:
            default = f" Default: {flag['default']}" if flag["default"] else ""
            yield entry(spelling(flag), description(flag) + default)
    yield ".SH EXIT STATUS"
    yield from (entry(number, meaning) for number, meaning in exit_codes())
    yield ".SH FILES"
    yield entry("/etc/bazel.bazelrc, WORKSPACE/.bazelrc, ~/.bazelrc", "Flags, read in this order.")
    yield entry("~/.cache/thyme", "Outputs and stored state, in one folder for each workspace.")


def files(thyme: Path) -> dict[Path, str]:
    tables = read_tables(thyme)
    return {
        ROOT / "docs/reference/commands.md": page("All commands", commands_page(tables)),
        ROOT / "docs/reference/flags.md": page("All flags", flags_page(tables)),
        ROOT / "docs/reference/rules.md": page("All built-in rules", rules_page(tables)),
        ROOT / "share/man/man1/thyme.1": "\n".join(man_page(tables)) + "\n",
    }


if __name__ == "__main__":
    for path, text in files(Path(os.environ.get("THYME", ROOT / "build/thyme")).absolute()).items():
        path.write_text(text)
