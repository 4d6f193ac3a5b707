"""The sandbox's namespaces."""

import os
import socket
import sys
import tempfile

import pytest


@pytest.fixture(autouse=True)
def needs_namespaces(ws):
    if ws.run("info", "sandbox").out != "linux-sandbox\n":
        pytest.skip("this system gives no namespaces")


def genrule(ws, command, attributes=""):
    ws.write(
        {
            "in": "source\n",
            "BUILD": f"""genrule(name = "g", srcs = ["in"], outs = ["o"],
                cmd = "{command}", {attributes})""",
        }
    )


def test_an_action_cannot_write_to_its_inputs_or_to_other_outputs(ws):
    for target in ["$<", ws.root / "new", "$$(realpath $$PWD/../../../..)/new"]:
        genrule(ws, f"echo changed >{target}; touch $@")
        assert "Read-only file system" in ws.run("build", ":g", code=1).err
    assert ws.read("in") == "source\n"


@pytest.mark.parametrize("scratch", ["/tmp", "/dev/shm"])
def test_an_output_base_in_a_scratch_folder_is_read_only_too(ws, scratch):
    with tempfile.TemporaryDirectory(dir=scratch) as base:
        genrule(ws, f"touch {base}/new $@")
        assert "Read-only file system" in ws.run(f"--output_base={base}", "build", ":g", code=1).err


def test_scratch_folders_stay_writable(ws):
    genrule(ws, "rm $$(mktemp) $$(mktemp -p /tmp) $$(mktemp -p /dev/shm); id -u >$@ 2>/dev/null")
    ws.run("build", ":g")
    assert ws.read("bazel-bin/o") == f"{os.getuid()}\n"


def test_a_folder_of_the_machine_needs_a_flag_or_another_strategy(ws):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        for i, flag in enumerate(
            [f"--sandbox_writable_path={folder}", "--spawn_strategy=processwrapper-sandbox"]
        ):
            genrule(ws, f"touch {folder}/{i} $@")
            assert "--sandbox_writable_path" in ws.run("build", ":g", code=1).err
            ws.run("build", flag, ":g")
        assert sorted(os.listdir(folder)) == ["0", "1"]


@pytest.mark.parametrize(
    "tag, flag, reaches",
    [
        ("other", "--sandbox_default_allow_network", True),
        ("block-network", "--sandbox_default_allow_network", False),
        ("other", "--nosandbox_default_allow_network", False),
        ("requires-network", "--nosandbox_default_allow_network", True),
    ],
)
def test_the_network(ws, tag, flag, reaches):
    with socket.create_server(("127.0.0.1", 0)) as server:
        genrule(ws, f"{sys.executable} $< >$@", f'tags = ["{tag}"]')
        script = f"""
            import socket
            own = socket.create_server(("127.0.0.1", 0))
            socket.create_connection(own.getsockname())
            print(socket.socket().connect_ex({server.getsockname()}) == 0)
            """
        ws.write({"in": script})
        ws.run("build", flag, ":g")
    assert ws.read("bazel-bin/o") == f"{reaches}\n"
