"""The `ws` fixture: a scratch workspace in which a test runs Thyme.

    def test_a_genrule_runs(ws):
        ws.write({"BUILD": 'genrule(name = "g", outs = ["out"], cmd = "echo hi >$@")'})
        ws.run("build", ":g")                      # must exit 0; code=1 expects that instead
        assert ws.read("bazel-bin/out") == "hi\\n"

To hold Thyme to real Bazel, ask both the same question:

        ws.agrees(lambda: ws.run("build", ":g").prints())

The answer must equal the one in tests/answers/, which `pytest --record` refreshes by running
the same tests with Bazel as the tool. Only tests that call `agrees` are recorded.
"""

import inspect
import json
import os
import re
import shutil
import textwrap
from contextlib import nullcontext
from dataclasses import dataclass

import pytest

from tests import host
from tests.windows import wine

ROOT, THYME, UNDER_WINE = host.ROOT, host.THYME, host.IS_WINDOWS
# For runs this short, the JVM's optimising compiler costs more than it saves.
BAZEL = [ROOT / "tools" / "oracle", "7.7.1", "--host_jvm_args=-XX:TieredStopAtLevel=1"]

# The Python that runs the tests has the libraries that `thyme wheel` reads metadata with.
os.environ["THYME_METADATA_PYTHON"] = host.PYTHON


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="refresh real Bazel's answers")


def pytest_sessionstart():
    if UNDER_WINE:
        wine.set_up(THYME)


def pytest_collection_modifyitems(config, items):
    if UNDER_WINE:
        config.hook.pytest_deselected(items=[item for item in items if wine.is_left_out(item)])
        items[:] = [item for item in items if not wine.is_left_out(item)]
    if config.getoption("--record"):
        items[:] = [item for item in items if ".agrees(" in inspect.getsource(item.function)]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("THYME_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, but every suite must run here: {report.longrepr[2]}"


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    def prints(self):
        """What Starlark's print() wrote, one line each, sorted."""
        return sorted(re.findall(r"^DEBUG: .*?:\d+:\d+: (.*)$", self.err, re.MULTILINE))


class Workspace:
    def __init__(self, scratch, request):
        self.scratch = scratch
        self.root = scratch / "ws"
        self.recording = request.config.getoption("--record")
        self.tool = list(BAZEL) if self.recording else [THYME]
        self.env = {}
        self.hidden_links = {}
        self.translate = wine.as_on_linux if UNDER_WINE else str
        self.wants_trees = UNDER_WINE
        self.tool += [f"--output_user_root={scratch / 'out'}", "--nohome_rc", "--nosystem_rc"]
        name = re.sub(r"[^\w.-]+", "-", request.node.name).strip("-")
        self.answer_file = ROOT / "tests" / "answers" / request.path.stem / f"{name}.json"
        self.answers = []
        self.write({"WORKSPACE": ""})

    def plan_for_linux(self):
        """For answers that Bazel gave on Linux: thyme.exe is told that its platform is that."""
        if UNDER_WINE:
            self.tool.append(f"--bazelrc={wine.describe_linux(self.scratch)}")
        self.keep_cpu_name()

    def keep_cpu_name(self):
        """What thyme.exe prints keeps `x64_windows`, which would otherwise read `k8`."""
        if UNDER_WINE:
            self.translate = wine.without_drive

    def lend(self, *names):
        """Puts programs of Linux on the PATH of thyme.exe."""
        for name in names:
            self.lend_as(name, shutil.which(name))

    def lend_as(self, name, command):
        """Likewise any command, under that name."""
        if UNDER_WINE:
            host.program(self.scratch / "lent" / name, f'exec {command} "$@"')
            self.env["PATH"] = str(self.scratch / "lent")

    def write(self, files):
        """Writes dedented text, or bytes. A file that starts with #! is made executable."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).removeprefix("\n").encode()
            path.write_bytes(content)
            if content.startswith(b"#!"):
                path.chmod(0o755)

    def read(self, name):
        return self.translate((self.root / name).read_text())

    def command(self, *args):
        """For a test that starts the tool by itself."""
        return wine.COMMAND * UNDER_WINE + [*self.tool, *args]

    def run(self, *args, code=0, cwd="", env=None):
        """Runs the tool and checks its exit code, unless `code` is None."""
        with wine.host_links(self.root, self.hidden_links) if UNDER_WINE else nullcontext():
            done = host.run(
                [*self.tool, *(wine.with_runfiles_trees(args) if self.wants_trees else args)],
                cwd=self.root / cwd,
                env={**self.env, **(env or {})},
            )
        result = Result(done.returncode, self.translate(done.stdout), self.translate(done.stderr))
        assert not re.search(r"Sanitizer|: runtime error: ", result.err), result.err
        assert code is None or result.code == code, f"exit {result.code}\n{result.text}"
        return result

    def agrees(self, question):
        """Checks that `question()`, any JSON data, is what it was with Bazel. Returns it."""
        text = json.dumps(question()).replace(str(self.scratch), "SCRATCH")
        answer = json.loads(text)
        self.answers.append(answer)
        if self.recording:
            self.answer_file.parent.mkdir(parents=True, exist_ok=True)
            self.answer_file.write_text(json.dumps(self.answers, indent=1) + "\n")
        else:
            assert answer == json.loads(self.answer_file.read_text())[len(self.answers) - 1]
        return answer


@pytest.fixture
def ws(tmp_path, request):
    workspace = Workspace(tmp_path.resolve(), request)
    yield workspace
    if workspace.recording:
        workspace.run("shutdown", code=None)
