"""What surrounds the era table. Its rows are tested in tests/eras/."""

import tarfile

from tests import host
from tests.versions import use_version

OLD_MACRO = {
    "defs.bzl": "def f():\n    return depset([1]) + [2]",
    "BUILD": 'load(":defs.bzl", "f")\nf()',
}
TOOL_AND_USER = """
    genrule(name = "tool", outs = ["tool.txt"], cmd = "touch $@")
    genrule(name = "g", outs = ["g.txt"], tools = [":tool"], cmd = "echo $(location :tool) >$@")
    """


def test_an_error_names_the_eras_the_choice_and_its_reason(ws):
    ws.write({**OLD_MACRO, "WORKSPACE": 'x = """\nversions.check("3.0.0")"""'})
    error = ws.run("query", ":all", code=7).err
    assert "Before Bazel 0.26: `+`, `|` and `union` add to a depset." in error
    assert "acts as Bazel 3.7.2 (WORKSPACE:2 asks for at least 3.0.0)" in error
    assert "--noincompatible_depset_union changes only this" in error

    error = ws.run("query", ":all", "--era=0.20", "--incompatible_depset_union", code=7).err
    assert "(from --era), but --incompatible_depset_union overrides that" in error


def test_a_change_of_era_or_of_one_row_is_never_stale(ws):
    ws.write(OLD_MACRO)
    ws.run("build", ":all", "--noincompatible_depset_union")
    ws.run("build", ":all", code=1)
    ws.write({"configure.py": "_TF_MAX_BAZEL_VERSION = '0.25.2'"})
    ws.run("build", ":all")
    ws.write({"configure.py": "_TF_MAX_BAZEL_VERSION = '0.26.1'"})
    ws.run("build", ":all", code=1)


def test_an_era_in_an_rc_file_brings_its_own_rc_files(ws):
    rc = "# tools/bazel.rc\nbuild:old --define=a=b"
    ws.write({"BUILD": "", "tools/bazel.rc": rc, ".bazelversion": "7.7.1"})
    assert "Before Bazel 0.19" in ws.run("build", "--config=old", code=2).err
    ws.run("build", "--config=old", "--era", "0.18")
    ws.run("--nomaster_bazelrc", "build", "--config=old", "--era=0.18", code=2)

    ws.write({"tools/bazel.rc": "build -c opt", ".bazelrc": "common --era=0.17.2"})
    assert "k8-opt" in ws.run("info", "bazel-bin").out
    ws.write({".bazelversion": "no version"})
    assert ws.run("info", "era").out == "0.17.2 (from --era)\n"


def test_a_configure_script_reads_the_version_that_it_asks_for(ws):
    script = """
        import subprocess
        _TF_MIN_BAZEL_VERSION = '0.24.1'
        _TF_MAX_BAZEL_VERSION = '0.26.1'
        print(subprocess.check_output(["bazel", "--batch", "--bazelrc=/dev/null", "version"]))
        """
    ws.write({"configure.py": script})
    host.as_bazel(ws.scratch)
    argv, env = [host.PYTHON, "configure.py"], {"PATH": ws.scratch}
    assert "Build label: 0.26.1" in host.output_of(argv, cwd=ws.root, env=env)


def test_old_eras_build_tools_for_the_host_unless_told_not_to(ws):
    ws.write({"BUILD": TOOL_AND_USER, ".bazelversion": "0.24.1"})
    assert (
        host.pick("bazel-genfiles/g.txt", "/k8-fastbuild/genfiles/g.txt")
        in ws.run("build", ":g").err
    )
    assert ws.read("bazel-genfiles/g.txt") == "bazel-out/host/genfiles/tool.txt\n"
    ws.run("build", ":g", "--distinct_host_configuration=false")
    assert ws.read("bazel-genfiles/g.txt") == "bazel-out/k8-fastbuild/genfiles/tool.txt\n"
    ws.run("clean")
    assert not (ws.root / "bazel-genfiles").is_symlink()


def test_a_python_rule_takes_the_old_field_of_a_starlark_rule(ws):
    rule = """
        def _impl(ctx):
            files = depset(ctx.files.srcs)
            return struct(py = struct(transitive_sources = files), runfiles = ctx.runfiles(list(files)))
        old = rule(_impl, attrs = {"srcs": attr.label_list(allow_files = True)})
        """  # noqa: E501
    build = """
        load(":old.bzl", "old")
        old(name = "old", srcs = ["lib.py"])
        py_binary(name = "app", srcs = ["app.py"], deps = [":old"])
        """
    ws.write({"old.bzl": rule, "BUILD": build, "lib.py": "WORD = 'found'"})
    ws.write({"app.py": "import lib\nprint(lib.WORD)"})
    assert ws.run("run", "--era=0.24", f"--python_path={host.PYTHON}", ":app").out == "found\n"


def test_a_repository_of_the_file_that_the_era_does_not_read_is_explained(ws):
    ws.write({"WORKSPACE": 'local_repository(name = "r", path = "r")', "r/BUILD": ""})
    ws.write({"MODULE.bazel": 'bazel_dep(name = "platforms")'})
    assert "Before Bazel 8.0: `WORKSPACE`" in ws.run("query", "--era=8", "@r//:all", code=7).err
    assert "From Bazel 7.0 on: `MODULE" in ws.run("query", "--era=6", "@m//:all", code=7).err


def test_rules_proto_and_rules_java_need_no_declaration(ws):
    build = """
        load("@rules_java//java:defs.bzl", "java_library")
        load("@rules_proto//proto:defs.bzl", "proto_library")
        java_library(name = "j")
        proto_library(name = "p")
        """
    ws.write({"BUILD": build})
    kinds = ws.agrees(lambda: ws.run("query", "--output=label_kind", ":all").out.splitlines())
    assert kinds == ["java_library rule //:j", "proto_library rule //:p"]


def test_the_files_of_an_android_library_are_targets(ws):
    use_version(ws, "0.26.1")
    build = """
        android_library(name = "plain")
        android_library(name = "full", manifest = "m.xml", proguard_specs = ["keep.flags"])
        """
    ws.write({"BUILD": build})
    assert "//:full.srcjar" in ws.agrees(lambda: sorted(ws.run("query", "//:*").out.split()))


def test_a_remotable_repository_rule_takes_exec_properties(ws):
    rule = """
        def _impl(ctx):
            ctx.file("BUILD", "print(%r)" % str(ctx.attr.exec_properties))
        repo = repository_rule(_impl, remotable = True)
        """
    workspace = 'load(":repo.bzl", "repo")\nrepo(name = "r", exec_properties = {"a": "b"})'
    ws.write({"repo.bzl": rule, "WORKSPACE": workspace, "BUILD": ""})
    ws.agrees(lambda: ws.run("query", "--experimental_repo_remote_exec", "@r//:all").prints())


def test_attributes_of_other_versions_that_change_no_output_are_taken(ws):
    build = """
        cc_proto_library(name = "c", licenses = ["notice"])
        toolchain_type(name = "t", no_match_error = "install it")
        """
    ws.write({"BUILD": build})
    assert ws.run("query", ":all").out == "//:c\n//:t\n"


def entries(ws, path):
    with tarfile.open(ws.root / path) as archive:
        return [f"{e.name} {e.mode:o} {e.size} {e.linkname}".strip() for e in archive]


def test_pkg_tar_names_files_as_bazel_does(ws):
    build = """
        load("@bazel_tools//tools/build_defs/pkg:pkg.bzl", "pkg_tar")
        pkg_tar(name = "flat", srcs = ["a/one", "two"], package_dir = "usr/share")
        pkg_tar(name = "deep", srcs = ["a/one"], strip_prefix = ".", mode = "0644")
        pkg_tar(name = "top", srcs = ["a/one"], strip_prefix = "/", extension = "tar.gz")
        """
    ws.write({"p/BUILD": build, "p/a/one": "1", "p/two": "22"})
    use_version(ws, "0.26.1")
    ws.run("build", "//p:all")
    made = ["flat.tar", "deep.tar", "top.tar.gz"]
    ws.agrees(lambda: [entries(ws, f"bazel-bin/p/{name}") for name in made])


def test_pkg_tar_merges_archives_and_adds_links(ws):
    build = """
        load("@bazel_tools//tools/build_defs/pkg:pkg.bzl", "pkg_tar")
        pkg_tar(name = "part", files = ["a b"], package_dir = "lib", modes = {"a b": "0600"})
        pkg_tar(name = "whole", deps = [":part"], symlinks = {"lib/c": "a b"}, extension = "tar.xz")
        """
    ws.write({"BUILD": build, "a b": "1"})
    ws.run("build", ":whole")
    found = entries(ws, "bazel-bin/whole.tar.xz")
    assert found == [". 755 0", "./lib 755 0", "./lib/a b 600 1", "./lib/c 644 0 a b"]


def test_sha256_of_bazel_tools(ws):
    rule = """
        load("@bazel_tools//tools/build_defs/hash:hash.bzl", "sha256", "tools")
        def _impl(ctx):
            return [DefaultInfo(files = depset([sha256(ctx, ctx.file.src)]))]
        digest = rule(_impl, attrs = dict(tools, src = attr.label(allow_single_file = True)))
        """
    ws.write({"d.bzl": rule, "BUILD": 'load(":d.bzl", "digest")\ndigest(name = "d", src = "f")'})
    ws.write({"f": "abc"})
    ws.run("build", ":d")
    expected = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert ws.read("bazel-bin/f.sha256") == expected


def test_java_tools_are_refused_only_when_a_build_needs_them(ws):
    ws.write({"BUILD": 'filegroup(name = "g", srcs = ["@bazel_tools//tools/jdk:jni_header"])'})
    ws.run("query", "deps(:g)")
    assert "Thyme does not build Java" in ws.run("build", ":g", code=1).err


def test_rules_java_loads_in_bazel_9_with_no_download(ws):
    build = """
        load("@rules_java//java:java_library.bzl", "java_library")
        load("@rules_java//java/common:java_info.bzl", "JavaInfo")
        java_library(name = "j")
        """
    ws.write({"BUILD": build, "MODULE.bazel": 'bazel_dep(name = "rules_java", version = "9.0.3")'})
    assert ws.run("query", "--era=9", "--registry=file:///none", ":all").out == "//:j\n"


def test_legacy_globals_are_the_built_in_providers(ws):
    ws.write({"defs.bzl": "same = native.legacy_globals.ProtoInfo == ProtoInfo"})
    ws.write({"BUILD": 'load(":defs.bzl", "same")\nprint(same)'})
    assert ws.run("query", "--era=8", ":all").prints() == ["True"]
