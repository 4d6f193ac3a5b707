"""Builds the corpus's protobuf, then runs a program that uses a cc_proto_library made with it.

    python3 -m tools.check_protobuf [--output_base FOLDER] [-- BUILD FLAGS]

It compiles about 200 files, so CI does not run it. protoc is built once, and the second workspace
gets it by --prebuilt_protoc. With --output_base, a later run builds only what has changed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tools import projects

FILES = {
    "WORKSPACE": "",
    "BUILD": """\
proto_lang_toolchain(
    name = "lite",
    command_line = "--cpp_out=$(OUT)",
    runtime = "@com_google_protobuf//:protobuf_lite",
)

proto_library(
    name = "herb",
    srcs = ["protos/herb.proto"],
    import_prefix = "plants",
    strip_import_prefix = "protos",
)

proto_library(name = "garden", srcs = ["garden.proto"], deps = [":herb"])

cc_proto_library(name = "garden_cc", deps = [":garden"])

cc_binary(name = "main", srcs = ["main.cc"], deps = [":garden_cc"])
""",
    "protos/herb.proto": """\
syntax = "proto3";
option optimize_for = LITE_RUNTIME;
message Herb { string name = 1; }
""",
    "garden.proto": """\
syntax = "proto3";
option optimize_for = LITE_RUNTIME;
import "plants/herb.proto";
message Garden { repeated Herb herbs = 1; }
""",
    "main.cc": """\
#include <cstdio>
#include "garden.pb.h"

int main() {
  Garden planted, read;
  planted.add_herbs()->set_name("thyme");
  std::string bytes = planted.SerializeAsString();
  if (!read.ParseFromString(bytes)) return 1;
  for (unsigned char byte : bytes) std::printf("%02x", byte);
  std::printf(" %s\\n", read.herbs(0).name().c_str());
}
""",
}

# By the wire format: field 1 with 7 bytes, and in those field 1 with 5 bytes.
EXPECTED = "0a070a05" + b"thyme".hex() + " thyme\n"


def build_protoc(output_base: Path, protobuf: projects.Project, flags: list[str]) -> Path:
    thyme = projects.thyme(output_base)
    thyme.run(protobuf, "build", *flags, "//:protoc", "//:protobuf")
    return Path(thyme.run(protobuf, "info", *flags, "bazel-bin").strip(), "protoc")


def run_user(folder: Path, protobuf: projects.Project, protoc: Path, flags: list[str]) -> str:
    """Writes a workspace that has protobuf as a repository, and returns what its program prints."""
    for name, text in FILES.items():
        path = folder / "workspace" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    own_flags = (
        f"--override_repository=com_google_protobuf={protobuf.root}",
        f"--prebuilt_protoc={protoc}",
        "--proto_toolchain_for_cc=//:lite",
    )
    user = projects.Project("user", folder / "workspace", protobuf.flags + own_flags)
    return projects.thyme(folder / "output").run(user, "run", *flags, "//:main")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("flags", nargs="*", help="passed to both builds")
    parser.add_argument("--output_base", type=Path, help="protobuf's; FOLDER-user is the other's")
    parser.add_argument("--protoc", type=Path, help="use this one, and skip the first build")
    args = parser.parse_args()

    protobuf = projects.corpus_project("protobuf")
    with tempfile.TemporaryDirectory() as scratch:
        base = (args.output_base or Path(scratch, "protobuf")).absolute()
        protoc = args.protoc or build_protoc(base, protobuf, args.flags)
        printed = run_user(Path(f"{base}-user"), protobuf, protoc.absolute(), args.flags)
    print(f"expected {EXPECTED}     got {printed}", end="")
    return 0 if printed == EXPECTED else 1


if __name__ == "__main__":
    sys.exit(main())
