"""Running actions: the layout of outputs, and that an incremental build equals a clean one."""

import ctypes
import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from tests import host

RULES = """
def _tree(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)
    args = ctx.actions.args().add(out.path).add_all(ctx.files.srcs)
    command = 'd=$1; shift; for f; do cat $f >>$d/$(cksum <$f | cut -c1); done'
    ctx.actions.run_shell(
        inputs = ctx.files.srcs, outputs = [out], arguments = [args], command = command)
    return DefaultInfo(files = depset([out]))

def _link(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".link")
    ctx.actions.symlink(output = out, target_file = ctx.files.srcs[0])
    return DefaultInfo(files = depset([out]))

tree = rule(_tree, attrs = {"srcs": attr.label_list(allow_files = True)})
link = rule(_link, attrs = {"srcs": attr.label_list(allow_files = True)})
"""

SOURCES = [f"s{i}.txt" for i in range(4)]
TARGETS = [f"t{i}" for i in range(7)]


class Project:
    """Random rules over a few sources. Contents repeat, so that edits are often undone."""

    def __init__(self, ws, seed):
        self.ws, self.random, self.rules = ws, random.Random(seed), {}
        ws.write({"rules.bzl": RULES, **dict.fromkeys(SOURCES, "a\n")})
        for name in TARGETS:
            self.change_rule(name)

    def change_rule(self, name=None):
        name = name or self.random.choice(TARGETS)
        srcs = self.random.sample(SOURCES + TARGETS[: TARGETS.index(name)], 2)
        reader = self.random.choice(["cat", "sed -n 1p", "sort -u"])
        command = f"(find -L $(SRCS) -type f | sort | xargs cat; echo $${{WORD:-}}) | {reader} >$@"
        genrule = f"genrule(name = '{name}', srcs = {srcs}, cmd = '{command}'"
        self.rules[name] = self.random.choice(
            [
                f"{genrule}, outs = ['{name}.out'])",
                f"{genrule}, outs = ['d/{name}'])",
                f"tree(name = '{name}', srcs = {srcs})",
                f"link(name = '{name}', srcs = ['{self.random.choice(SOURCES)}'])",
            ]
        )
        self.ws.write(
            {"BUILD": "\n".join(['load(":rules.bzl", "link", "tree")', *self.rules.values()])}
        )

    def edit_source(self):
        path = self.ws.root / self.random.choice(SOURCES)
        before = path.stat()
        path.write_text(self.random.choice("abc") + "\n")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def disturb_output(self):
        files = sorted(p for p in (self.ws.root / "bazel-bin").rglob("*") if not p.is_symlink())
        path = self.random.choice([p for p in files if p.is_file()] or [self.ws.root / "rules.bzl"])
        if path.name != "rules.bzl":
            path.chmod(0o755)
            path.write_text("wrong\n")

    def cut_state(self):
        for path in (self.ws.scratch / "out").glob("*/state/journal"):
            os.truncate(path, self.random.randrange(path.stat().st_size + 1))


def contents(bin_dir, names):
    paths = [p for name in names for p in [bin_dir / name, *(bin_dir / name).glob("*")]]
    return {str(p.relative_to(bin_dir)): p.read_text() for p in paths if p.is_file()}


@pytest.mark.parametrize("seed", range(2))
def test_an_incremental_build_equals_a_clean_one(ws, seed):
    project = Project(ws, seed)
    changes = [project.edit_source] * 3
    changes += [project.change_rule, project.disturb_output, project.cut_state]
    clean = ws.scratch / "clean"
    for _ in range(10):
        flags = [f"--spawn_strategy={project.random.choice(['local', 'sandboxed'])}"]
        flags += ["--action_env=WORD"]
        env = {"WORD": project.random.choice("xxxy")}
        ws.run("build", *flags, project.random.choice(TARGETS), env=env)
        project.random.choice(changes)()
        project.random.choice(changes)()
        ws.run("build", *flags, ":all", env=env)

        ws.run(f"--output_base={clean}", "build", "--symlink_prefix=/", *flags, ":all", env=env)
        [clean_bin] = clean.glob("execroot/*/bazel-out/*/bin")
        names = [p.relative_to(clean_bin) for p in [*clean_bin.glob("t*"), *clean_bin.glob("d/*")]]
        assert len(names) == len(TARGETS)
        assert contents(ws.root / "bazel-bin", names) == contents(clean_bin, names)
        subprocess.run(["chmod", "-R", "u+w", clean], check=True)
        shutil.rmtree(clean)


def test_a_runfiles_tree_is_that_of_bazel(ws):
    ws.plan_for_linux()
    ws.write(
        {
            "WORKSPACE": 'workspace(name = "top")\nlocal_repository(name = "r", path = "r")',
            "r/WORKSPACE": "",
            "r/BUILD": 'exports_files(["e.txt"])',
            "r/e.txt": "",
            "p/a b.txt": "",
            "p/x.sh": "#!/bin/sh",
            "p/BUILD": """
                genrule(name = "g", outs = ["made"], cmd = "touch $@")
                sh_binary(name = "x", srcs = ["x.sh"], data = ["a b.txt", ":g", "@r//:e.txt"])
                """,
        }
    )
    ws.run("build", "//p:x")
    top = (ws.root / "bazel-bin/p/x.runfiles").resolve()
    base = str(top).split("/execroot/")[0]

    def without_mapping(lines):  # which is empty in a workspace that has no modules
        return [line for line in lines if not line.startswith("_repo_mapping")]

    manifest = ws.read("bazel-bin/p/x.runfiles_manifest").replace(base, "BASE")
    if host.IS_WINDOWS:  # with no junctions under Wine, it names the folder itself
        manifest = manifest.replace(f"{ws.root}/r/", "BASE/external/r/")
    ws.agrees(lambda: without_mapping(sorted(str(p.relative_to(top)) for p in top.rglob("*"))))
    ws.agrees(lambda: without_mapping(manifest.split("\n")))
    assert ws.read(top / "MANIFEST") == ws.read("bazel-bin/p/x.runfiles_manifest")


def test_runfiles_are_linked_only_for_what_runs_if_so_asked(ws):
    ws.write(
        {
            "data": "text",
            "x.sh": "#!/bin/sh\ncat data",
            "BUILD": 'sh_binary(name = "x", srcs = ["x.sh"], data = ["data"])',
        }
    )
    ws.run("build", "--nobuild_runfile_links", ":x")
    assert os.listdir(ws.root / f"bazel-bin/x{host.EXE}.runfiles") == ["MANIFEST"]
    assert ws.run("run", "--nobuild_runfile_links", ":x").out == "text"


def test_the_sandbox_of_a_failure_is_kept_if_so_asked(ws):
    ws.write({"BUILD": 'genrule(name = "g", outs = ["out"], cmd = "echo why >clue; false")'})
    kept = ws.run("build", "--sandbox_debug", ":g", code=1).err.split("is kept in ")[1].split()[0]
    assert ws.read(f"{kept}/clue") == "why\n"


def test_a_killed_build_keeps_its_finished_work_and_leaves_no_process(ws):
    ws.write(
        {
            "BUILD": f"""
                genrule(name = "a", outs = ["a.out"], cmd = "echo a >>{ws.scratch}/ran; touch $@")
                genrule(name = "b", srcs = [":a"], outs = ["b.out"], cmd = '''
                    touch $@; cd {ws.scratch}
                    [ -e lock ] || flock lock sh -c ": >held; sleep 100"''')
                """
        }
    )
    with subprocess.Popen(
        ws.command("build", ":b"), cwd=ws.root, stderr=subprocess.DEVNULL
    ) as build:
        while not (ws.scratch / "held").exists():
            assert build.poll() is None
            time.sleep(0.01)
        build.send_signal(signal.SIGKILL)
    subprocess.run(["flock", "-w", "30", ws.scratch / "lock", "true"], check=True)
    ws.run("build", ":b")
    assert ws.read(ws.scratch / "ran") == "a\n"


@pytest.fixture
def adopts_orphans():
    """Or else Linux would wake a stopped process as its parent dies."""
    child_subreaper, prctl = 36, ctypes.CDLL(None).prctl
    assert prctl(child_subreaper, 1, 0, 0, 0) == 0
    yield
    prctl(child_subreaper, 0, 0, 0, 0)


def test_no_build_starts_while_a_command_of_a_killed_one_still_runs(ws, adopts_orphans):
    """The process that would end the command is stopped, as if the machine had no time for it."""
    said = ws.scratch / "keeper"
    command = f"[ -e {said} ] || (echo $$PPID >{said}.new; mv {said}.new {said}; sleep 100); : >$@"
    ws.write({"BUILD": f'genrule(name = "g", outs = ["o"], local = 1, cmd = "{command}")'})
    with subprocess.Popen(
        ws.command("build", ":g"), cwd=ws.root, stderr=subprocess.DEVNULL
    ) as build:
        while not said.exists():
            assert build.poll() is None
            time.sleep(0.01)
        keeper = int(said.read_text())
        os.kill(keeper, signal.SIGSTOP)
        build.kill()
    try:
        ws.run("--noblock_for_lock", "build", ":g", code=9)
    finally:
        os.kill(keeper, signal.SIGCONT)
        os.waitpid(keeper, 0)
    ws.run("--noblock_for_lock", "build", ":g")
