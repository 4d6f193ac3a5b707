"""Small workspaces whose answer shows whether one row of the era table holds.

A probe's answer is the text between << and >> in what its command prints, or FAILS.
`python3 -m tests.eras.record` puts each probe to the real Bazel on either side of its row's flip.
"""

import re
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tools.eras import ROOT, parse_version

ANSWERS = ROOT / "tests" / "answers" / "eras.json"
FAILS = "fails"

# The real ones that can be had. There is none before 0.17 or after 9.0, and none of Bazel 3.
VERSIONS = re.findall(
    r"\S+",
    """0.17.2 0.18.0 0.19.1 0.20.0 0.21.0 0.22.0 0.23.2 0.24.1 0.25.1 0.26.1 0.27.0 0.29.0
    1.0.0 1.2.0 2.0.0 2.1.0 4.2.2 5.4.1 6.0.0 6.5.0 7.7.1 8.7.0 9.0.0""",
)


def sides(row):
    """The nearest version on each side of each flip, with whether the row holds there."""
    found = []
    for flip, holds_before in [(row.start, False), (row.end, True)]:
        earlier = ["0.15.2"] + [v for v in VERSIONS if parse_version(v) < flip]
        later = [v for v in VERSIONS if parse_version(v) >= flip] + ["9.2.0"]
        found += [(earlier[-1], holds_before), (later[0], not holds_before)] if flip else []
    return found


@dataclass
class Probe:
    holds: str
    otherwise: str
    files: dict
    command: tuple = ("query", "//:all")
    prepare: str = ""  # a shell command, run before the tool
    show: str = ""  # a shell command, run after the tool, that may print the answer

    # Where Bazel fails, Thyme may be more lenient: it then gives this.
    thyme_instead_of_failing: str | None = None
    is_explained: bool = True  # Thyme's error names the row

    def ask(self, root: Path, tool, flags=()):
        """Returns the answer and all output. `root` is empty, and HOME is beside it."""
        for name, content in {"WORKSPACE": "", "BUILD": "", **self.files}.items():
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                text = textwrap.dedent(content).removeprefix("\n").replace("ROOT", str(root))
                content = text.encode()
            path.write_bytes(content)
            path.chmod(0o755)
        subprocess.run(self.prepare, shell=True, cwd=root, check=True)
        done = tool(*self.command, *flags)
        output = done.stdout + done.stderr
        if done.returncode:
            return FAILS, output
        shown = subprocess.run(self.show, shell=True, cwd=root, capture_output=True, text=True)
        found = re.findall(r"<<(.*?)>>", shown.stdout if self.show else output)
        return " ".join(dict.fromkeys(found)), output


def language(holds, otherwise, expression, before="", files=None, **more):
    """Asks for the value of an expression in a macro."""
    text = f"{textwrap.dedent(before)}\ndef ask():\n    print('<' + '<%s>>' % ({expression},))\n"
    files = {"defs.bzl": text, "BUILD": 'load(":defs.bzl", "ask")\nask()\n', **(files or {})}
    return Probe(holds, otherwise, files, **more)


def package(holds, otherwise, text, files=None, **more):
    return Probe(holds, otherwise, {"BUILD": text, **(files or {})}, **more)


def rule(holds, otherwise, body, attrs="", call="", targets="", files=None, **more):
    """Analyses a rule with that body, in which say(x) gives the answer."""
    text = "def say(x):\n    print('<' + '<%s>>' % (x,))\n\ndef _impl(ctx):\n"
    text += textwrap.indent(textwrap.dedent(body), "    ")
    text += f"\nprobe = rule(_impl, attrs = {{{attrs}}})\n"
    build = f'load(":defs.bzl", "probe")\nprobe(name = "p", {call})\n{textwrap.dedent(targets)}\n'
    more.setdefault("command", ("build", "--nobuild", "//:p"))
    return Probe(holds, otherwise, {"defs.bzl": text, "BUILD": build, **(files or {})}, **more)


def built(holds, otherwise, body, **more):
    """Builds a rule that makes `out`, whose content is the answer."""
    body = f'out = ctx.actions.declare_file("out")\n{textwrap.dedent(body)}\n'
    body += "return [DefaultInfo(files = depset([out]))]"
    show = 'echo "<<$(cat bazel-bin/out | xargs)>>"'
    command = ("build", "--spawn_strategy=standalone", "//:p")
    return rule(holds, otherwise, body, command=command, show=show, **more)
