"""The protocol buffer rules, with a small script in place of protoc and its runtime."""

import re
import textwrap

import pytest

from tests import host
from tests.versions import use_version
from tools.aquery import ActionGraph

# For each NAME.proto it writes `int NAME()`: 1, plus the same of each file that it imports.
PROTOC = textwrap.dedent(r"""
    import os, posixpath, re, sys
    words = sys.argv[1:]
    if words == ["--version"]:
        sys.exit(print("libprotoc VERSION"))
    options = dict(word.split("=", 1) for word in words if word[:2] == "--" and "=" in word)
    roots = [word[2:] for word in words if word[:2] == "-I"]
    allowed = None
    if "--direct_dependencies" in words:
        at = words.index("--direct_dependencies") + 1
        allowed = words.pop(at).split(":")
    for source in [word for word in words if word[0] != "-"]:
        name = next(posixpath.relpath(source, r) for r in roots if r == "." or r + "/" in source)
        imports = re.findall(r'import "(.*)\.proto"', open(source).read())
        for other in imports:
            assert any(os.path.exists(f"{root}/{other}.proto") for root in roots), other
            if allowed and other + ".proto" not in allowed:
                sys.exit(options["--direct_dependencies_violation_msg"] % (other + ".proto"))
        if "--descriptor_set_out" in options:
            print(name, "by MAKER", file=open(options["--descriptor_set_out"], "a"))
            continue
        stem, function = name[:-6], os.path.basename(name)[:-6]
        if "--python_out" in options:
            modules = [other.replace("/", ".") + "_pb2" for other in imports]
            with open(f"{options['--python_out']}/{stem}_pb2.py", "w") as out:
                out.writelines(f"import {module}\n" for module in modules)
                out.write("VALUE = 1" + "".join(f" + {module}.VALUE" for module in modules))
            continue
        with open(f"{options['--cpp_out']}/{stem}.pb.h", "w") as out:
            out.writelines(f'#include "{other}.pb.h"\n' for other in imports)
            out.write(f"int {function}();\n")
        with open(f"{options['--cpp_out']}/{stem}.pb.cc", "w") as out:
            calls = "".join(f" + {os.path.basename(other)}()" for other in imports)
            out.write(f'#include "{stem}.pb.h"\nint one();\n')
            out.write(f"int {function}() {{ return one(){calls}; }}\n")
    """)

VERSION_HEADER = "protobuf/src/google/protobuf/stubs/common.h"


def protoc(version="3.21.12", maker="source"):
    return f"#!{host.PYTHON} -S" + PROTOC.replace("VERSION", version).replace("MAKER", maker)


@pytest.fixture
def protos(ws):
    ws.write(
        {
            "WORKSPACE": """
                local_repository(name = "com_google_protobuf", path = "protobuf")
                local_repository(name = "far", path = "far")
                """,
            ".bazelignore": "protobuf\nfar\n",
            "protobuf/WORKSPACE": "",
            "protobuf/BUILD": """
                package(default_visibility = ["//visibility:public"])
                genrule(name = "protoc", srcs = ["protoc.py"], outs = ["protoc.bin"],
                        cmd = "cp $< $@", executable = True)
                cc_library(name = "protobuf", srcs = ["runtime.cc"], includes = ["src"],
                           hdrs = ["src/google/any.pb.h"])
                proto_library(name = "any", srcs = ["src/google/any.proto"],
                              strip_import_prefix = "src")
                proto_lang_toolchain(name = "cc_toolchain", command_line = "--cpp_out=$(OUT)",
                                     runtime = ":protobuf", blacklisted_protos = [":any"])
                """,
            "protobuf/protoc.py": protoc(),
            "protobuf/runtime.cc": "int one() { return 1; } int any() { return 100; }",
            "protobuf/src/google/any.proto": "",
            "protobuf/src/google/any.pb.h": "int any();",
            VERSION_HEADER: "#define GOOGLE_PROTOBUF_VERSION 3021012\n",
            "far/WORKSPACE": "",
            "far/f/BUILD": """
                package(default_visibility = ["//visibility:public"])
                proto_library(name = "plain", srcs = ["plain.proto"])
                proto_library(name = "moved", srcs = ["in/moved.proto"],
                              strip_import_prefix = "/f/in", import_prefix = "new/place")
                """,
            "far/f/plain.proto": "",
            "far/f/in/moved.proto": "",
            "p/BUILD": """
                genrule(name = "gen", outs = ["made.proto"], cmd = "touch $@")
                proto_library(name = "base", srcs = ["base.proto", ":gen"],
                              deps = ["@com_google_protobuf//:any"])
                proto_library(name = "short", srcs = ["sub/brief.proto"], strip_import_prefix = "")
                proto_library(name = "group", deps = [":base", "@far//f:plain"])
                proto_library(name = "top", srcs = ["top.proto"], exports = [":short"],
                              deps = [":group", ":short", "@far//f:moved"])
                cc_proto_library(name = "top_cc", deps = [":top"])
                cc_proto_library(name = "group_cc", deps = [":group"])
                cc_binary(name = "main", srcs = ["main.cc"], deps = [":top_cc", ":group_cc"])
                """,
            "p/base.proto": 'import "google/any.proto";\nimport "p/made.proto";',
            "p/sub/brief.proto": "",
            "p/top.proto": """
                import "p/base.proto";
                import "f/plain.proto";
                import "sub/brief.proto";
                import "new/place/moved.proto";
                """,
            "p/main.cc": '#include "p/top.pb.h"\nint main() { return top(); }',
        }
    )
    return ws


SHOW = """
    def _paths(files):
        return [f.path for f in (files.to_list() if type(files) == "depset" else files)]

    def _show(target, ctx):
        print(target.label.name, "files", _paths(target.files))
        if ProtoInfo in target:
            info = target[ProtoInfo]
            print(target.label.name, info.proto_source_root, info.transitive_proto_path.to_list())
            print(target.label.name, "runfiles", sorted(_paths(target.data_runfiles.files)))
            for field in ["direct_sources", "transitive_sources", "check_deps_sources",
                          "transitive_descriptor_sets"]:
                print(target.label.name, field, _paths(getattr(info, field)))
        return []

    show = aspect(_show, attr_aspects = ["deps"])

    def _text(ctx):
        info = ctx.attr.proto[ProtoInfo]
        outs = proto_common_do_not_use.declare_generated_files(
            ctx.actions, info, "_pb.txt", lambda name: name.upper())
        toolchain = ctx.attr.toolchain[proto_common_do_not_use.ProtoLangToolchainInfo]
        proto_common_do_not_use.compile(ctx.actions, info, toolchain, outs)
        return [DefaultInfo(files = depset(outs))]

    text = rule(_text, attrs = {"proto": attr.label(), "toolchain": attr.label(),
                                "shown": attr.label_list(aspects = [show])})
    """


def test_providers_and_commands_are_bazels(protos):
    protos.write(
        {
            "show.bzl": SHOW,
            "BUILD": """
                load(":show.bzl", "text")
                genrule(name = "plugin", outs = ["plugin.bin"], cmd = "touch $@", executable = True)
                proto_lang_toolchain(name = "lang", command_line = "--text_out=a,b:$(OUT)",
                                     plugin = ":plugin", plugin_format_flag = "--plugin=text=%s",
                                     output_files = "multiple", mnemonic = "GenProtoText")
                text(name = "text", proto = "@far//f:moved", toolchain = ":lang",
                     shown = ["//p:top_cc", "//p:group_cc"])
                """,
        }
    )

    def ask(*flags):
        # Thyme's deps() does not reach the runtime through the aspect, as Bazel's does.
        query = "deps(//p:main + //:text + @com_google_protobuf//:protobuf)"
        result = protos.run("aquery", "--output=jsonproto", "--nocheck_visibility", query, *flags)
        found = {}
        for action in ActionGraph(result.out).actions:
            # The message for a missing dependency and the hash in a folder's name are each tool's.
            words = [re.sub(r"(_msg=).*|-ST-\w+", r"\1", word) for word in action.arguments[1:]]
            if action.mnemonic.startswith("GenProto"):
                found[" ".join(action.outputs)] = " ".join([action.mnemonic, *words])
            elif action.mnemonic == "CppCompile" and "bazel_tools" not in action.outputs[0]:
                # The rest depends on the machine's compiler.
                paths = [word for word in words if "bazel-out" in word or "external/" in word]
                found[action.outputs[0]] = " ".join(paths)
        return dict(sorted(found.items())), result.prints()

    protos.agrees(ask)
    flags = [
        "--protocopt=--fatal_warnings",
        "--strict_proto_deps=off",
        "--strict_public_imports=error",
        "--experimental_proto_descriptor_sets_include_source_info",
    ]
    protos.agrees(lambda: {out: words for out, words in ask(*flags)[0].items() if ".o" not in out})


@pytest.mark.parametrize("mode", ["off", "fully"])
def test_generated_code_links_and_runs(protos, mode):
    protos.run("build", "//p:main", "//p:top_cc", f"--dynamic_mode={mode}")
    # Six generated files, and the one whose code is in the runtime.
    assert host.run([protos.root / f"bazel-bin/p/main{host.EXE}"]).returncode == 106


def test_an_import_needs_a_direct_dependency(protos):
    protos.write({"p/top.proto": 'import "google/any.proto";'})
    refused = protos.run("build", "//p:top", code=1)
    assert "has google/any.proto; add its proto_library to the deps of //p:top" in refused.err
    protos.run("build", "//p:top", "--strict_proto_deps=off")


def test_flags_name_another_compiler_and_toolchain(ws):
    ws.write(
        {
            "BUILD": """
                py_binary(name = "compiler", srcs = ["protoc.py"], main = "protoc.py")
                proto_lang_toolchain(name = "cc", command_line = "--cpp_out=$(OUT)")
                proto_library(name = "a", srcs = ["a.proto"])
                cc_proto_library(name = "a_cc", deps = [":a"])
                """,
            "protoc.py": protoc(),
            "a.proto": "",
        }
    )
    assert "com_google_protobuf" in ws.run("build", ":a", code=1).err
    flags = ["--proto_compiler=//:compiler", "--proto_toolchain_for_cc=//:cc"]
    ws.run("build", ":a_cc", *flags)
    assert ws.read("bazel-bin/a.pb.h") == "int a();\n"
    both = ws.run("build", ":a_cc", *flags, "--prebuilt_protoc=protoc.py", code=1)
    assert "give only one" in both.err


def test_a_prebuilt_protoc_replaces_the_build_of_one_and_is_tracked(protos):
    def descriptor_set(*flags):
        protos.run("build", ":short", *flags, cwd="p")
        return protos.read("bazel-bin/p/short-descriptor-set.proto.bin")

    flag = "--prebuilt_protoc=../my tools/protoc"
    protos.write({"my tools/protoc": protoc(maker="vendor")})
    assert descriptor_set(flag) == "sub/brief.proto by vendor\n"
    assert not list((protos.root / "bazel-out").glob("*/bin/external/*/protoc.bin"))
    protos.write({"my tools/protoc": protoc(maker="another vendor")})
    assert descriptor_set(flag) == "sub/brief.proto by another vendor\n"

    protos.write({"my tools/protoc": protoc("3.21.9")})
    refused = protos.run("build", ":short", flag, cwd="p", code=1)
    assert "is version 3.21.9, but @com_google_protobuf is 3.21.12" in refused.err
    assert descriptor_set() == "sub/brief.proto by source\n"


def test_a_prebuilt_protoc_also_stands_for_protobufs_own_target(protos):
    protos.write({
        "protoc": protoc(maker="vendor"),
        "q/BUILD": """
            genrule(name = "g", outs = ["made.txt"], tools = ["@com_google_protobuf//:protoc"],
                    cmd = "grep -o 'by [a-z]*' $(location @com_google_protobuf//:protoc) >$@")
        """,
    })  # fmt: skip
    for flags, maker in ((["--prebuilt_protoc=protoc"], "vendor"), ([], "source")):
        protos.run("build", "//q:g", *flags)
        assert protos.read("bazel-bin/q/made.txt") == f"by {maker}\n"


def test_python_imports_generated_modules_by_their_import_paths(protos):
    runtime = 'py_library(name = "protobuf_python", srcs = ["py/runtime.py"], imports = ["py"])'
    protos.write({
        "protobuf/BUILD": protos.read("protobuf/BUILD") + runtime,
        "protobuf/py/runtime.py": "",
        "p/app.py": "import runtime, p.top_pb2; print(p.top_pb2.VALUE)",
        "p/BUILD": 'load("@rules_python//python:proto.bzl", "py_proto_library")\n'
        + protos.read("p/BUILD")
        + 'py_proto_library(name = "top_py", deps = [":top"])\n'
        + 'py_binary(name = "app", srcs = ["app.py"], deps = [":top_py"])',
    })  # fmt: skip
    assert protos.run("run", "//p:app").out == "7\n"


def test_a_prebuilt_protoc_is_checked_again_when_protobuf_changes(protos):
    build = ["build", "//p:short", "--prebuilt_protoc=protoc"]
    protos.write(
        {"protoc": protoc("28.3"), VERSION_HEADER: "#define GOOGLE_PROTOBUF_VERSION 5028003"}
    )
    protos.run(*build)
    header = (
        '#define GOOGLE_PROTOBUF_VERSION 5029000\r\n#define GOOGLE_PROTOBUF_VERSION_SUFFIX "-rc1"'
    )
    protos.write({VERSION_HEADER: header})
    assert "is version 28.3, but @com_google_protobuf is 29.0-rc1" in protos.run(*build, code=1).err
    protos.write({VERSION_HEADER: ""})
    assert "cannot be checked" in protos.run(*build, code=1).err
    (protos.root / "protoc").unlink()
    assert "gives no version" in protos.run(*build, code=1).err


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('proto_library(srcs = ["a.proto"], strip_import_prefix = "a"', "q/a.proto is not under"),
        ('proto_library(import_prefix = "../up"', "no '.' or '..'"),
        ('proto_library(import_prefix = "/top"', "must not start with '/'"),
        ('proto_library(srcs = ["//p:top.proto"]', "is in another package"),
        ('proto_library(srcs = ["a.txt"]', ".proto"),
        ('proto_library(deps = ["//p:gen"]', "ProtoInfo"),
        ('proto_library(allow_exports = "//p:gen"', "allow_exports is not supported"),
        ('cc_proto_library(deps = ["//p:base", "//p:top"]', "exactly one proto_library, not 2"),
        ('cc_proto_library(deps = ["//p:gen"]', "ProtoInfo"),
        ('proto_lang_toolchain(command_line = "$(PLUGIN_OUT)"', "$(PLUGIN_OUT) is not supported"),
        ('java_proto_library(deps = ["//p:top"]', "java_proto_library"),
    ],
)
def test_a_faulty_rule_is_refused_at_its_place(protos, rule, message):
    protos.write({"q/BUILD": rule + ', name = "x")'})
    refused = protos.run("build", "//q:x", "--nocheck_visibility", code=1)
    assert message in refused.err
    assert "q/BUILD:1:" in refused.err


def test_protobufs_own_rules_find_what_bazel_8_keeps_for_them(ws):
    use_version(ws, "8.7.0")
    ws.write(
        {
            "MODULE.bazel": 'bazel_dep(name = "protobuf")',
            "protobuf/MODULE.bazel": 'module(name = "protobuf")',
            "protobuf/BUILD": 'load(":own.bzl", "own")\nown(name = "own")',
            "protobuf/own.bzl": """
                def _own(ctx):
                    outputs = cc_common.create_compilation_outputs()
                    made = cc_common.create_debug_context(outputs)
                    merged = cc_common.merge_debug_context([made, CcInfo().debug_context()])
                    info, proto = CcInfo(debug_context = merged), ctx.fragments.proto
                    print(info.debug_context().files, merged.pic_files, outputs.temps())
                    print(proto.cc_proto_library_header_suffixes)
                    print(proto.cc_proto_library_source_suffixes)
                    return [info]

                own = rule(_own, fragments = ["proto"])
                """,
        }
    )
    build = ["build", "--override_module=protobuf=%workspace%/protobuf", "@protobuf//:own"]
    assert len(ws.agrees(lambda: ws.run(*build).prints())) == 3
