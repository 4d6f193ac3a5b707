"""The blocks of the manual that need only a compiler and Python."""

import argparse
import re
import runpy
import shlex
import subprocess
import sys

import pytest

from tests.conftest import ROOT, THYME
from tests.docs.pages import blocks, shown
from tests.docs.terminal import Terminal
from tests.e2e.test_proto import protoc, protos  # noqa: F401


@shown("wordcount")
def test_in_a_copy_of_the_wordcount_example(ws, block):
    terminal = Terminal(ws, "wordcount").with_cache()
    ws.write({"targets.txt": "//lib:count\n", "notes.txt": "thyme and thyme again\n"})
    terminal.run(block)


@shown("watch")
def test_until_it_waits_for_a_change(ws, block):
    terminal = Terminal(ws, "wordcount").with_cache()
    stop = "2>../log & until grep Watching ../log; do kill -0 $!; sleep .1; done; kill $!; wait $!"
    assert "PASSED" in terminal.run(block, {"\n": f" {stop}"}, code=8)


@shown("install")
def test_beside_a_build_of_thyme(ws, block):
    terminal = Terminal(ws)
    (ws.root / "build").symlink_to(THYME.parent)
    (ws.root / "examples").mkdir()
    terminal.shell(f"cp -r '{ROOT}/examples/wordcount' examples; rm -f examples/*/bazel-*")
    terminal.env["PATH"] = terminal.env["PATH"].partition(":")[2]
    terminal.run(block)
    assert (terminal.home / ".local/bin/thyme").exists()


@shown("python")
def test_with_a_python_program(ws, block):
    ws.write(
        {
            "app/BUILD": """
                py_binary(name = "tool", srcs = ["tool.py"])
                py_test(name = "tool_test", srcs = ["tool.py"], main = "tool.py")
                """,
            "app/tool.py": "print('ran')",
        }
    )
    Terminal(ws).run(block, {"3.12": f"{sys.version_info.major}.{sys.version_info.minor}"})


@shown("protobuf")
def test_with_the_rules_of_the_page_on_protocol_buffers(protos, block):  # noqa: F811
    [rules] = [shown for shown in blocks([block.page]) if shown.language == "python"]
    well_known = 'alias(name = "timestamp_proto", actual = ":any")'
    protos.write(
        {
            "BUILD": rules.text,
            "garden.proto": "",
            "main.cc": '#include "garden.pb.h"\nint main() { return garden() - 1; }',
            "protobuf/BUILD": protos.read("protobuf/BUILD") + well_known,
            "protoc": protoc(),
        }
    )
    Terminal(protos).run(block, {"/opt/protobuf/bin/protoc": protos.root / "protoc"})
    subprocess.run(protos.root / "bazel-bin/main", check=True)


@shown("mixed-abi")
def test_with_a_prebuilt_library_of_the_other_abi(ws, block):
    declaration = "#include <string>\nnamespace store { void Open(const std::string &); }\n"
    ws.write(
        {
            ".bazelrc": "build --cxxopt=-D_GLIBCXX_USE_CXX11_ABI=0\n",
            "BUILD": 'cc_binary(name = "app", srcs = ["main.cc", "vendor/libstore.a"])',
            "main.cc": declaration + 'int main() { store::Open("x"); }',
            "vendor/store.cc": declaration + "void store::Open(const std::string &) {}",
        }
    )
    terminal = Terminal(ws)
    terminal.shell("cd vendor; g++ -c store.cc; ar rcs libstore.a store.o")
    terminal.run(block, {"/src/app": ws.root})


@shown("configured")
def test_in_a_workspace_that_a_script_has_configured(ws, block):
    ws.write(
        {
            "configure.py": "#\n" * 52 + "_TF_MAX_BAZEL_VERSION = '0.26.1'\n",
            ".bazelrc": """
                import %workspace%/.tf_configure.bazelrc
                build:monolithic --define=shared=no
                """,
            ".tf_configure.bazelrc": """
                build:opt --copt=-O2
                test --test_tag_filters=-slow
                test --test_tag_filters=-gpu
                """,
            "BUILD": """
                config_setting(name = "monolithic", define_values = {"shared": "no"})
                cc_library(name = "core", srcs = ["core.c"], linkstatic = True, alwayslink = True)
                cc_binary(name = "libframework.so", deps = [":core"], linkshared = True)
                cc_binary(
                    name = "app",
                    srcs = ["main.c", "answer.h"] + select(
                        {":monolithic": [], "//conditions:default": [":libframework.so"]},
                    ),
                    deps = select({":monolithic": [":core"], "//conditions:default": []}),
                )
                """,
            "answer.h": "#define ANSWER 41\n",
            "core.c": "int core(void) { return 0; }",
            "main.c": '#include "answer.h"\nint core(void);\nint main() { return core()+ANSWER; }',
        }
    )
    Terminal(ws).run(block)


@shown("long-runs")
def test_the_long_runs_in_short(ws, block):
    terminal = Terminal(ws)
    terminal.folder = ROOT
    terminal.env["THYME"] = str(THYME)
    counts = {count: re.sub(r"\d+", "2", count) for count in re.findall(r"--\w+ \d+", block.text)}
    terminal.run(block, {".venv/bin/python": sys.executable, **counts})


@shown("ci")
def test_the_commands_that_ci_is_made_of(block):
    """A test cannot run what is running it."""
    assert set(block.commands()) <= {".ci/run", *(ROOT / ".ci/run").read_text().splitlines()}


@shown("bench")
def test_the_benchmarks_take_their_arguments(block, monkeypatch):
    """They take hours and need a quiet machine, so each stops once its arguments are read."""

    class Accepted(Exception):
        pass

    def parse_and_stop(parser):
        assert parser.parse_known_args()[1] == []
        raise Accepted

    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    for command in block.commands():
        words = shlex.split(command.removeprefix("./try && "))
        assert words[:3] == ["python3", "-m", "bench"]
        monkeypatch.setattr(sys, "argv", words[2:])
        with pytest.raises(Accepted):
            runpy.run_module("bench", run_name="__main__")
