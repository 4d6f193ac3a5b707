"""Modules as repositories: names, sources, extensions and laziness."""

import functools
import hashlib
import http.server
import json
import re
import subprocess
import threading

import pytest
from registries import Registry, integrity, tarball

from tests import host

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
DATA = PUBLIC + 'filegroup(name = "data", srcs = glob(["*.txt"]))'

RULE = """
    def _impl(ctx):
        ctx.file("BUILD", '''
    load(":show.bzl", "NAME")
    filegroup(name = "data", srcs = ["made.txt"] + %r, visibility = ["//visibility:public"])
    ''' % [str(dep) for dep in ctx.attr.deps])
        ctx.file("made.txt", ctx.attr.text)
        ctx.file("show.bzl", "NAME = %r\\nprint(NAME, %r, [str(Label(n)) for n in %r])" % (
            ctx.name, ctx.attr.text, ctx.attr.sees))

    made = repository_rule(_impl, attrs = {
        "text": attr.string(), "deps": attr.label_list(), "sees": attr.string_list()})
"""

EXTENSION = """
    load(":rule.bzl", "made")

    def _impl(ctx):
        for module in ctx.modules:
            print("module", module.name, module.version, module.is_root)
            for tag in module.tags.want:
                print("tag", tag.name, tag.source, tag.count, ctx.is_dev_dependency(tag))
                made(name = tag.name, text = module.name, deps = ["@last//:data"],
                     sees = ["@last", "@base", "@tool", "@swapped", "@injected", "@absent"])
        made(name = "last")
        made(name = "swapped")
        print("non-dev", ctx.root_module_has_non_dev_dependency, native.existing_rules())
        return ctx.extension_metadata(reproducible = True)

    maker = module_extension(_impl, tag_classes = {"want": tag_class(attrs = {
        "name": attr.string(mandatory = True), "source": attr.label(),
        "count": attr.int(default = 7),
    })})
"""

PATCH = "--- a/p.txt\n+++ b/p.txt\n@@ -1 +1 @@\n-{}\n+{}\n"


@pytest.fixture
def registry(ws):
    registry = Registry(ws.scratch / "registry")
    ws.write({".bazelrc": f"common {registry.flag}", "BUILD": ""})
    return registry


def show(name, *labels):
    """A package that prints what some labels mean in it."""
    return {
        "BUILD": f'load(":show.bzl", "show")\n{DATA}\nshow()',
        f"{name}.txt": name,
        "show.bzl": f"""
            def show():
                print(native.module_name(), native.module_version(), native.repository_name(),
                      [str(Label(text)) for text in {list(labels)}])
        """,
    }


def add_archive_module(registry):
    archive = tarball({"top/p.txt": "one\n"})
    patch = PATCH.format("one", "two").encode()
    registry.write("mirror/no-such-folder/packed.tar.gz", archive)
    registry.write("modules/packed/1/patches/fix.patch", patch)
    registry.write("modules/packed/1/overlay/BUILD.bazel", DATA)
    general = {"module_base_path": "sources", "mirrors": [(registry.folder / "mirror").as_uri()]}
    registry.write("bazel_registry.json", json.dumps(general))
    source = {
        "url": "file:///no-such-folder/packed.tar.gz",
        "integrity": integrity(archive),
        "strip_prefix": "top",
        "patches": {"fix.patch": integrity(patch)},
        "patch_strip": 1,
        "overlay": {"BUILD.bazel": integrity(DATA.encode())},
    }
    registry.add("packed@1", source=source)


def write_project(ws, registry):
    add_archive_module(registry)
    registry.add("base@1", files=show("base1", "@base"))
    registry.add("base@2", files=show("base2", "@base"), level=1)
    registry.add(
        "tool@1.5",
        """
        bazel_dep(name = "base", version = "1")
        bazel_dep(name = "nowhere", version = "1", dev_dependency = True)
        maker = use_extension("//:ext.bzl", "maker")
        maker.want(name = "own", source = "//:tool.txt")
        use_repo(maker, "own")
        """,
        {**show("tool", "@base", "@own", "@top"), "rule.bzl": RULE, "ext.bzl": EXTENSION},
    )
    deps = [
        "@renamed",
        "@base",
        "@mine",
        "@direct",
        "@here",
        "@packed",
        "@old",
        "@local",
        "@swapped",
    ]
    ws.write(
        {
            "MODULE.bazel": """
                module(name = "top", version = "0.1", repo_name = "me")
                bazel_dep(name = "tool", version = "1.5", repo_name = "renamed")
                bazel_dep(name = "base", version = "2")
                bazel_dep(name = "packed", version = "1")
                bazel_dep(name = "local")
                multiple_version_override(module_name = "base", versions = ["1", "2"])
                single_version_override(module_name = "packed", patches = ["//:p.patch"],
                                        patch_strip = 1)
                local_path_override(module_name = "local", path = "local")
                include("//:more.MODULE.bazel")
                maker = use_extension("@renamed//:ext.bzl", "maker", dev_dependency = True)
                [maker.want(name = n, source = "@base//:x", count = 2) for n in ["first"]]
                use_repo(maker, "swapped", mine = "first")
                override_repo(maker, swapped = "direct")
                inject_repo(maker, injected = "local")
                use_repo(use_extension("//:own.bzl", "own"), "here")
            """,
            "more.MODULE.bazel": """
                made = use_repo_rule("@renamed//:rule.bzl", "made")
                made(name = "direct", text = "d", deps = ["@base//:data"], sees = ["@me", "@mine"])
            """,
            "own.bzl": """
                load("@renamed//:rule.bzl", "made")
                own = module_extension(lambda ctx: made(name = "here", sees = ["@me", "@renamed"]))
            """,
            "p.patch": PATCH.format("two", "three"),
            "WORKSPACE": 'fail("WORKSPACE.bzlmod takes its place")',
            "WORKSPACE.bzlmod": """
                workspace(name = "legacy")
                load("@renamed//:rule.bzl", "made")
                made(name = "old", sees = ["@base", "@alias", "@legacy", "@other"],
                     repo_mapping = {"@alias": "@renamed"})
            """,
            "local/MODULE.bazel": 'module(name = "local", version = "4")',
            **{f"local/{name}": text for name, text in show("local", "@local", "@base").items()},
            "show.bzl": show("top", "@me", "@legacy", *deps)["show.bzl"],
            "run.sh": "#!/bin/sh\n",
            "BUILD": f"""
                load(":show.bzl", "show")
                show()
                filegroup(name = "all_data", srcs = [name + "//:data" for name in {deps[:-1]}])
                sh_binary(name = "run", srcs = ["run.sh"], data = [":all_data"])
            """,
        }
    )


def test_names_extensions_and_sources_are_as_in_bazel(ws, registry):
    ws.plan_for_linux()
    write_project(ws, registry)
    flags = [registry.flag, "--lockfile_mode=off", "--noexperimental_repository_disable_download"]
    runfiles = ws.root / "bazel-bin/run.runfiles"

    def files():
        return sorted(
            f"{p.relative_to(runfiles)}: {p.read_text()}" for p in runfiles.glob("*/*.txt")
        )

    ws.agrees(lambda: ws.run("build", ":run", *flags).prints())
    ws.agrees(files)
    ws.agrees(lambda: (runfiles / "_repo_mapping").read_text().splitlines())
    ws.agrees(lambda: ws.run("query", "deps(:all_data)", *flags).out.splitlines())
    plus = "--incompatible_use_plus_in_repo_names"
    ws.agrees(lambda: ws.run("build", ":run", plus, *flags).prints())


def test_a_cpp_project_asks_no_registry(ws):
    ws.write(
        {
            "MODULE.bazel": """
                bazel_dep(name = "rules_cc", version = "0.1.1")
                bazel_dep(name = "rules_python", version = "1.1.0")
                bazel_dep(name = "platforms", version = "0.0.10")
                cc = use_extension("@rules_cc//cc:extensions.bzl", "cc_configure_extension")
                use_repo(cc, "local_config_cc")
                uv = use_extension("@rules_python//python/uv:uv.bzl", "uv")
                use_repo(uv, "py")
                register_toolchains("@py//:all")
            """,
            "BUILD": f"""
                load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
                cc_binary(name = "hello",
                          srcs = select({{"@platforms//os:{host.OS}": ["hello.c"]}}))
            """,
            "hello.c": '#include <stdio.h>\nint main(void) { puts("hello"); }\n',
        }
    )
    unreadable = "--registry=none://"
    assert ws.run("run", ":hello", unreadable, "--noenable_workspace").out == "hello\n"
    assert "local_config_cc" in ws.run("query", "@local_config_cc//:all", unreadable).out
    assert "bad-registry" in ws.run("query", "@py//:all", unreadable, code=None).err
    assert not (ws.root / "MODULE.bazel.lock").exists()


def test_what_lies_beneath_a_built_in_module_comes_from_the_registry(ws, registry):
    registry.add("base@1", files={"BUILD": DATA, "base.txt": ""})
    extra = PUBLIC + 'alias(name = "extra", actual = "@base//:data")'
    registry.add("rules_cc@0.1", 'bazel_dep(name = "base", version = "1")', {"extra/BUILD": extra})
    ws.write({"MODULE.bazel": 'bazel_dep(name = "rules_cc", version = "0.1")'})
    assert "@@base~//:base.txt" in ws.run("query", "deps(@rules_cc//extra)").out


def test_nothing_is_fetched_for_toolchains_of_other_languages(ws, registry):
    gone = {"url": "file:///no-such-file.tar.gz", "integrity": integrity(b"")}
    kit = 'use_repo(use_extension("//:sdk.bzl", "sdk"), "kit")\nregister_toolchains("@kit//:all")'
    registry.add("rules_go@1", kit, source=gone)
    ws.write(
        {
            "MODULE.bazel": 'bazel_dep(name = "rules_go", version = "1")',
            "BUILD": 'cc_library(name = "lib", srcs = ["lib.c"])',
            "lib.c": "",
        }
    )
    ws.run("build", "--nobuild", ":lib")
    assert "--repository_source=rules_go~=" in ws.run("build", "@rules_go//:all", code=1).err


def test_an_extension_runs_again_only_when_its_inputs_change(ws, registry):
    module = """
        e = use_extension("//:e.bzl", "e")
        e.say(text = "{}")
        use_repo(e, "made")
    """
    extension = """
        load(":rule.bzl", "made")
        def _impl(ctx):
            print("ran")
            said = ctx.modules[0].tags.say[0].text
            parts = [said, ctx.read(Label("//:input")), ctx.getenv("WORD", "")]
            made(name = "made", text = "é\\n".join(parts), deps = [Label("//:input")])
        e = module_extension(_impl, tag_classes = {"say": tag_class({"text": attr.string()})})
    """
    build = 'exports_files(["input"])\nfilegroup(name = "all_data", srcs = ["@made//:data"])\n'
    ws.write({"MODULE.bazel": module.format("a"), "e.bzl": extension, "rule.bzl": RULE})
    ws.write({"input": "1", "BUILD": build + 'filegroup(name = "apart")'})

    def runs(target=":all_data", **env):
        return "ran" in ws.run("query", f"deps({target})", env=env).prints()

    assert not runs(":apart")
    assert runs()
    made = next((ws.scratch / "out").glob("*/external/_main~e~made/made.txt"))
    written = made.stat().st_mtime_ns
    ws.write({"MODULE.bazel": "\n# moved down" + module.format("a").replace("        ", "")})
    assert not runs(OTHER="x")
    assert made.stat().st_mtime_ns == written
    for change in (
        {"MODULE.bazel": module.format("b")},
        {"input": "2"},
        {"rule.bzl": RULE + "    #"},
    ):
        ws.write(change)
        assert runs() and not runs()
    assert runs(WORD="w")
    assert made.read_text() == "bé\n2é\nw"


@pytest.mark.parametrize(
    ("usage", "message"),
    [
        ('use_repo(e, x = "lest")', "3:9: the extension 'maker' makes no repository 'lest'"),
        ('e.wnat()\nuse_repo(e, x = "last")', "did you mean 'want'?"),
        ('e.want(name = 1)\nuse_repo(e, x = "last")', "MODULE.bazel:3:7"),
        (
            'e.want(name = "last")\nuse_repo(e, x = "last")',
            "made a repository named 'last' already",
        ),
        ("", "no repository is visible as '@x' from the main repository"),
    ],
)
def test_a_mistake_with_an_extension_is_explained(ws, registry, usage, message):
    module = f'module(name = "top")\ne = use_extension("//:ext.bzl", "maker")\n{usage}'
    ws.write({"MODULE.bazel": module, "ext.bzl": EXTENSION, "rule.bzl": RULE})
    assert message in ws.run("build", "@x//:data", code=1).err


def test_overrides_and_git_sources_are_fetched(ws, registry):
    ws.lend("git")

    def files(name):
        return {"MODULE.bazel": f'module(name = "{name}")', "BUILD": DATA, "p.txt": "one\n"}

    archive = registry.write("a.tar.gz", tarball(files("packed")))
    ws.write({f"git/{name}": text for name, text in files("cloned").items()})
    ws.write({f"folder/{name}": text for name, text in files("flagged").items()})
    git = ["git", "-C", ws.root / "git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "first"], ["tag", "v1"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    remote = str(ws.root / "git")
    registry.add("listed@1", source={"type": "git_repository", "remote": remote, "tag": "v1"})
    names = ["packed", "cloned", "flagged", "listed"]
    ws.write(
        {
            "MODULE.bazel": f"""
                [bazel_dep(name = name, version = "1") for name in {names}]
                archive_override(module_name = "packed", urls = "{archive.as_uri()}",
                                 patches = ["//:p.patch"], patch_strip = 1)
                git_override(module_name = "cloned", remote = "{remote}", tag = "v1")
                local_path_override(module_name = "flagged", path = "absent")
            """,
            "p.patch": PATCH.format("one", "two"),
            "BUILD": f"""
                genrule(name = "g", srcs = ["@%s//:data" % name for name in {names}],
                        outs = ["out"], cmd = "cat $(SRCS) >$@")
            """,
        }
    )
    offline = "--experimental_repository_disable_download"
    ws.run("build", ":g", "--override_module=flagged=%workspace%/folder", offline)
    assert ws.read("bazel-bin/out") == "two\none\none\none\n"


def test_a_file_registry_with_patches_works_with_downloads_off(ws, registry):
    add_archive_module(registry)
    ws.write({"MODULE.bazel": '\ufeffbazel_dep(name = "packed", version = "1")\r\n'.encode()})
    ws.run("build", "@packed//:data", "--experimental_repository_disable_download")
    assert next((ws.scratch / "out").glob("*/external/packed~/p.txt")).read_text() == "two\n"


def test_with_no_registry_one_error_names_each_module_to_supply_and_no_other(ws):
    ws.write(
        {
            "MODULE.bazel": """
                bazel_dep(name = "rules_cc", version = "0.1.1")
                bazel_dep(name = "supplied", version = "1")
                bazel_dep(name = "direct", version = "1")
                local_path_override(module_name = "supplied", path = "supplied")
                """,
            "BUILD": 'filegroup(name = "g")',
            "supplied/MODULE.bazel": """
                module(name = "supplied")
                bazel_dep(name = "direct", version = "2")
                bazel_dep(name = "indirect", version = "1")
                """,
            "direct/MODULE.bazel": 'module(name = "direct")',
            "indirect/MODULE.bazel": 'module(name = "indirect")',
        }
    )
    build = ["build", ":g", "--registry=https://127.0.0.1:1"]
    build.append("--experimental_repository_disable_download")
    error = ws.run(*build, code=1).err
    assert "MODULE.bazel:3:10: cannot read the registry" in error
    assert "downloads are off" in error and "needs 'rules_cc'" not in error
    names = re.findall(r"--override_module=(\w+)=FOLDER", error)
    assert names == ["direct", "indirect"]
    ws.run(*build, *(f"--override_module={name}=%workspace%/{name}" for name in names))


def test_a_site_is_asked_once_and_the_lockfile_guards_its_answers(ws):
    registry = Registry(ws.scratch / "registry")
    registry.add("base@1")
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    handler = functools.partial(Handler, directory=registry.folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        graph = functools.partial(
            ws.run, "mod", "graph", f"--registry={url}", env={"no_proxy": "*"}
        )
        ws.write({"MODULE.bazel": 'bazel_dep(name = "base", version = "1")'})
        assert "base@1" in graph().out
        asked.clear()
        assert "base@1" in graph().out and not asked
        assert "lockfile-out-of-date" in graph("--lockfile_mode=error", code=2).err

        wrong = hashlib.sha256(b"other").hexdigest()
        lock = json.dumps({"registryFileHashes": {f"{url}/modules/base/1/MODULE.bazel": wrong}})
        ws.write({"MODULE.bazel.lock": lock})
        assert "download-failed" in graph(code=2).err
        graph("--lockfile_mode=off")
        assert ws.read("MODULE.bazel.lock") == lock
        server.shutdown()


def test_a_script_finds_runfiles_by_the_names_of_its_own_module(ws, registry):
    script = """\
        #!/bin/bash
        source "${RUNFILES_DIR:-$0.runfiles}/bazel_tools/tools/bash/runfiles/runfiles.bash"
        cat "$(rlocation %s/base.txt)"
    """
    binary = """
        sh_binary(name = "run", srcs = ["run.sh"], data = ["@%s//:data"],
                  deps = ["@bazel_tools//tools/bash/runfiles"])
    """
    registry.add("base@1", files={"BUILD": DATA, "base.txt": "found"})
    needs = 'bazel_dep(name = "base", version = "1", repo_name = "%s")\n'
    ws.write(
        {
            "MODULE.bazel": needs % "ours"
            + 'bazel_dep(name = "tool")\nlocal_path_override(module_name = "tool", path = "tool")',
            "BUILD": binary % "ours",
            "run.sh": script % "ours",
            "tool/MODULE.bazel": 'module(name = "tool")\n' + needs % "theirs",
            "tool/BUILD": binary % "theirs",
            "tool/run.sh": script % "theirs",
        }
    )
    assert ws.run("run", ":run").out == "found"
    assert ws.run("run", "@tool//:run").out == "found"
