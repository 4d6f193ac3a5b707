"""`thyme audit` on wheels and libraries that are sound, and on those broken on purpose."""

import base64
import csv
import hashlib
import io
import platform
import random
import re
import subprocess
import zipfile

import pytest

from tests.conftest import ROOT
from tests.e2e.findings_support import MINGW, compile_to, findings, names, needs_mingw, only, words

MACHINE = platform.machine()
LINUX = f"cp311-cp311-linux_{MACHINE}"
MANYLINUX = f"cp311-cp311-manylinux_2_99_{MACHINE}"
WINDOWS = "cp311-cp311-win_amd64"
INIT = "void *PyInit_fast(void) { return 0; }"
USES_HELPER = "int helper(void); long long PyInit_fast(void) { return helper(); }"
HELPER = "int helper(void) { return 1; }"


def pack(ws, files, tag=LINUX, requires=(), after=None, algorithm="sha256"):
    """Writes a wheel. `after` changes files once RECORD is made; None removes one."""
    metadata = "Metadata-Version: 2.1\r\nName: pkg\r\nVersion: 1.0\r\n"
    metadata += "".join(f"Requires-Dist: {line}\r\n" for line in requires)
    files = {
        **files,
        "pkg-1.0.dist-info/METADATA": (metadata + "\r\nRequires-Dist: protobuf<1\r\n").encode(),
        "pkg-1.0.dist-info/WHEEL": f"Wheel-Version: 1.0\nTag: {tag}\n".encode(),
    }
    record = io.StringIO()
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest()).decode()
        csv.writer(record).writerow([name, f"{algorithm}={digest.rstrip('=')}", len(data)])
    files["pkg-1.0.dist-info/RECORD"] = (record.getvalue() + "pkg-1.0.dist-info/RECORD,,").encode()
    path = ws.root / f"pkg-1.0-{tag}.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in {**files, **(after or {})}.items():
            if data is not None:
                wheel.writestr(name, data)
    return path


def audit(ws, files, *args, **how):
    return findings(ws, "audit", pack(ws, files, *args, **how))


def shared(ws, name, source, *flags, **how):
    return compile_to(ws.root / name, source, "-shared", "-L.", *flags, **how)


def dll(ws, name, source, *flags):
    return shared(ws, name, source, *flags, compiler=MINGW)


@pytest.fixture(scope="module")
def fast(tmp_path_factory):
    return compile_to(tmp_path_factory.mktemp("fast") / "fast.so", INIT, "-shared")


@pytest.mark.parametrize("algorithm", ["sha256", "sha512"])
def test_a_sound_wheel_has_no_finding(ws, fast, algorithm):
    files = {
        "pkg/fast.so": fast,
        f"pkg/a/fast.cpython-311-{MACHINE}-linux-gnu.so": fast,
        "pkg-1.0.data/platlib/pkg/b/fast.abi3.so": fast,
        "pkg/fast/__init__.so": fast,
        'pkg/a "b", é\n.txt': b"MZ, and no program" * 9,
        "pkg/__init__.py": b"",
    }
    assert audit(ws, files, algorithm=algorithm) == []


def test_record_must_list_each_file_with_its_hash(ws):
    files = {"pkg/same.py": b"1", "pkg/changed.py": b"1", "pkg/gone.py": b"1"}
    after = {"pkg/changed.py": b"2", "pkg/gone.py": None, "pkg/extra.py": b""}
    found = audit(ws, files, after=after)
    assert {f["subject"]: f["name"] for f in found} == dict.fromkeys(after, "record-mismatch")
    assert "SHA-256" in words(audit(ws, files, algorithm="md5")[0])


def test_many_wrong_rows_are_counted(ws):
    found = audit(ws, {}, after={f"pkg/{n}.py": b"" for n in range(25)})
    assert len(found) == 10
    assert "15 more files" in words(found[-1])


@pytest.mark.parametrize("file", ["METADATA", "WHEEL", "RECORD"])
def test_metadata_must_be_there(ws, file):
    found = audit(ws, {}, after={f"pkg-1.0.dist-info/{file}": None})
    assert [file in f["message"] for f in found if f["name"] == "wheel-metadata"] == [True]


def test_a_renamed_wheel_is_noticed(ws):
    renamed = pack(ws, {}).rename(ws.root / "pkg-1.0-py3-none-any.whl")
    assert LINUX in words(only(findings(ws, "audit", renamed), "wheel-metadata", "warning"))
    only(findings(ws, "audit", renamed.rename(ws.root / "pkg.whl")), "wheel-metadata")


@pytest.mark.parametrize("suffix", [".whl", ".zip"])
def test_empty_cut_and_damaged_archives(ws, fast, suffix):
    whole = pack(ws, {"pkg/fast.so": fast}).read_bytes()
    path = ws.root / f"pkg-1.0-{LINUX}{suffix}"
    flipped = whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]
    for data in (b"", b"PK\x05\x06" + bytes(18), whole[: len(whole) // 2], whole[:-30], flipped):
        path.write_bytes(data)
        only(findings(ws, "audit", path), "archive-damaged")
    path.write_bytes(whole)
    assert findings(ws, "audit", path) == []


def test_empty_and_cut_members(ws, fast):
    only(audit(ws, {"pkg/fast.so": b""}), "binary-damaged")
    only(audit(ws, {"pkg/fast.so": fast[: len(fast) // 2]}), "binary-damaged")
    only(audit(ws, {"pkg/runfiles.zip": b""}), "archive-damaged", "warning")


@pytest.mark.parametrize(
    ("tag", "name"),
    [
        (LINUX, "fast.pyd"),
        (LINUX, f"fast.cpython-312-{MACHINE}-linux-gnu.so"),
        (LINUX, "fast.cpython-311-s390x-linux-gnu.so"),
        (f"cp39-abi3-linux_{MACHINE}", f"fast.cpython-39-{MACHINE}-linux-gnu.so"),
        (f"py3-none-linux_{MACHINE}", f"fast.cpython-39-{MACHINE}-linux-gnu.so"),
    ],
)
def test_a_suffix_that_the_python_does_not_import(ws, fast, tag, name):
    assert name in words(only(audit(ws, {f"pkg/{name}": fast}, tag), "extension-suffix"))


def test_one_module_for_several_pythons_is_sound(ws, fast):
    files = {f"pkg/fast.cpython-{v}-{MACHINE}-linux-gnu.so": fast for v in (311, 312)}
    assert audit(ws, files) == []
    assert audit(ws, files, f"py3-none-linux_{MACHINE}") == []


def test_the_init_function_must_have_the_name_of_the_file(ws, fast):
    finding = only(audit(ws, {"pkg/quick.so": fast}), "extension-init")
    assert "PyInit_quick" in words(finding)
    assert audit(ws, {"pkg/" + finding["fix"]["paste"]: fast}) == []

    source = "void *PyModuleDef_Init(); void *PyInit_fast(void) { return PyModuleDef_Init(); }"
    hidden = shared(ws, "hidden.so", source, "-fvisibility=hidden")
    assert "PyMODINIT_FUNC" in only(audit(ws, {"fast.so": hidden}), "extension-init")["fix"]["text"]


def test_a_plain_library_needs_no_init_function(ws, fast):
    assert audit(ws, {"pkg/_ops.so": shared(ws, "ops.so", HELPER), "pkg/libcore.so": fast}) == []


@pytest.mark.parametrize(
    "tag", ["cp311-cp311-linux_s390x", "py3-none-any", f"cp311-cp311-musllinux_1_2_{MACHINE}"]
)
def test_a_binary_for_another_platform(ws, tag):
    with_libc = shared(ws, "fast.so", INIT, "-Wl,--no-as-needed")
    assert "fast.so" in words(only(audit(ws, {"pkg/fast.so": with_libc}, tag), "wrong-platform"))


def test_needed_libraries_must_be_in_reach(ws):
    helper = shared(ws, "libhelper.so", HELPER)
    blind = shared(ws, "fast.so", USES_HELPER, "-lhelper")
    seeing = shared(ws, "fast.so", USES_HELPER, "-lhelper", "-Wl,-rpath,$ORIGIN/../pkg.libs")
    assert audit(ws, {"pkg/fast.so": seeing, "pkg.libs/libhelper.so": helper}, MANYLINUX) == []

    assert only(audit(ws, {"pkg/fast.so": seeing}, MANYLINUX), "library-missing")["subject"] == (
        "libhelper.so"
    )
    only(audit(ws, {"pkg/fast.so": seeing}), "library-missing", "warning")

    files = {"pkg/fast.so": blind, "pkg.libs/libhelper.so": helper}
    fix = only(audit(ws, files, MANYLINUX), "library-unreachable")["fix"]["paste"]
    assert fix == "patchelf --add-rpath '$ORIGIN/../pkg.libs' pkg/fast.so"
    files["pkg/__init__.py"] = b"ctypes.CDLL(path)"
    only(audit(ws, files, MANYLINUX), "library-unreachable", "warning")


@pytest.mark.parametrize(
    ("library", "requires", "expected"),
    [
        ("libtensorflow_framework.so.2", ["tensorflow-cpu>=2.16"], []),
        ("libtensorflow_framework.so.2", ["numpy"], ["error library-missing"]),
        ("libcuda.so.1", [], []),
        ("libnccl.so.2", ["nvidia-nccl-cu12"], []),
        ("libnccl.so.2", [], ["warning library-missing"]),
        ("libpython3.11.so.1.0", [], ["error library-missing"]),
    ],
)
def test_libraries_that_come_from_elsewhere(ws, library, requires, expected):
    shared(ws, "libhelper.so", HELPER, f"-Wl,-soname,{library}")
    files = {"pkg/fast.so": shared(ws, "fast.so", USES_HELPER, "-lhelper")}
    assert names(audit(ws, files, MANYLINUX, requires)) == expected


def test_a_parallel_runtime_may_be_one_of_several(ws, fast):
    shared(ws, "libhelper.so", HELPER, "-Wl,-soname,libtbb.so.12")
    files = {"tbb/fast.so": shared(ws, "fast.so", USES_HELPER, "-lhelper")}
    only(audit(ws, files, MANYLINUX), "library-missing")
    only(audit(ws, {**files, "plain/fast.so": fast}, MANYLINUX), "library-missing", "warning")


def test_an_absolute_run_path(ws):
    files = {"pkg/fast.so": shared(ws, "fast.so", INIT, "-Wl,-rpath,$ORIGIN:/opt/build/lib")}
    finding = only(audit(ws, files), "absolute-run-path", "warning")
    assert "/opt/build/lib" in finding["message"]
    assert finding["fix"]["paste"] == "patchelf --set-rpath '$ORIGIN' pkg/fast.so"


@pytest.mark.parametrize(
    ("library", "version", "policy"),
    [
        ("libc.so.6", "GLIBC_2.25", 26),
        ("libm.so.6", "GLIBC_2.29", 31),
        ("libstdc++.so.6", "GLIBCXX_3.4.21", 24),
        ("libstdc++.so.6", "GLIBCXX_3.4.30", 35),
        ("libstdc++.so.6", "CXXABI_1.3.13", 34),
    ],
)
def test_symbol_versions_against_the_tag(ws, library, version, policy):
    ws.write({"map": f"{version} {{ helper; }};"})
    shared(ws, "libhelper.so", HELPER, f"-Wl,-soname,{library},--version-script=map", "-nostdlib")
    files = {"pkg/fast.so": shared(ws, "fast.so", USES_HELPER, "-lhelper", "-nostdlib")}
    tag = f"cp311-cp311-manylinux_2_39_{MACHINE}.manylinux2014_{MACHINE}"
    finding = only(audit(ws, files, tag), "manylinux-version")
    assert f"helper@{version}" in words(finding)
    offered = re.search(r"manylinux_\S+", finding["fix"]["paste"])[0]
    assert offered == f"manylinux_2_{policy}_{MACHINE}"
    assert audit(ws, files, f"cp311-cp311-{offered}") == []


@pytest.mark.parametrize(
    ("declaration", "call"),
    [("int size(std::string)", 'size("")'), ("std::string name()", "name()")],
)
def test_mixed_cxx_abis(ws, declaration, call):
    def build(name, source, abi, *flags):
        flags = (f"-D_GLIBCXX_USE_CXX11_ABI={abi}", "-Wl,--no-as-needed,-rpath,$ORIGIN", *flags)
        return shared(
            ws, name, "#include <string>\n" + source, *flags, compiler="g++", language="c++"
        )

    user = f'{declaration}; extern "C" void PyInit_fast() {{ {call}; }}'
    files = {"pkg/libstore.so": build("libstore.so", declaration + " { return {}; }", 0)}
    files["pkg/fast.so"] = build("fast.so", user, 1, "-lstore")
    finding = only(audit(ws, files), "mixed-cxx-abis")
    assert "cxx11" in words(finding)
    assert finding["fix"]["paste"].endswith("ABI=0")
    only(findings(ws, "audit", "fast.so"), "mixed-cxx-abis")
    files["pkg/fast.so"] = build("fast.so", user, 0, "-lstore")
    assert audit(ws, files) == []


CHECKED = b"# Protobuf Python Version: 5.28.3\n_runtime_version.ValidateProtobufRuntimeVersion(\n"
BUILDER = b"from google.protobuf.internal import builder as _builder\n"
ANCIENT = b"from google.protobuf import descriptor as _descriptor\n_descriptor.FieldDescriptor(\n"


@pytest.mark.parametrize(
    ("code", "requires", "severity"),
    [
        (CHECKED, ["protobuf>=5.28.3"], None),
        (CHECKED, ["protobuf ~= 5.29"], None),
        (CHECKED, ["protobuf>=5.28.3", "tensorflow>=2.14"], None),
        (CHECKED, ["protobuf>=5.28.3", 'tensorflow==2.14.1; extra == "tf"'], None),
        (CHECKED, [], None),
        (CHECKED, ["protobuf>=4"], "warning"),
        (CHECKED, ["Protobuf (<5.0.0dev,>=4.21)"], "error"),
        (CHECKED, ["protobuf==5.27.*"], "error"),
        (CHECKED, ["protobuf>=5.28.3", "tensorflow[and-cuda]==2.14.1"], "error"),
        (CHECKED, ['protobuf<5; os_name == "nt"', 'protobuf>=6; os_name != "nt"'], "error"),
        (BUILDER, ["tensorflow~=2.14.0"], None),
        (BUILDER, ["tensorflow<2.12,>=2.10"], "error"),
        (ANCIENT, ["protobuf<=3.20.3"], None),
        (ANCIENT, ["protobuf>=3.6"], "error"),
        (ANCIENT, ["numpy"], "warning"),
    ],
)
def test_generated_code_against_the_runtimes_allowed(ws, code, requires, severity):
    found = audit(ws, {"pkg/a_pb2.py": code, "pkg/b_pb2.py": code}, "py3-none-any", requires)
    assert names(found) == ([f"{severity} protobuf-runtime"] if severity else [])
    if found:
        after = audit(ws, {"a_pb2.py": code}, "py3-none-any", [found[0]["fix"]["paste"]])
        assert "error protobuf-runtime" not in names(after)


@needs_mingw
def test_windows_suffix_and_init_function(ws):
    fast = dll(ws, "fast.dll", INIT)
    assert audit(ws, {"a/fast.pyd": fast, "b/fast.cp311-win_amd64.pyd": fast}, WINDOWS) == []
    finding = only(audit(ws, {"pkg/fast.so": fast}, WINDOWS), "extension-suffix")
    assert audit(ws, {finding["fix"]["paste"]: fast}, WINDOWS) == []
    only(audit(ws, {"pkg/quick.pyd": fast}, WINDOWS), "extension-init")
    only(audit(ws, {"pkg/fast.pyd": fast}, "cp311-cp311-win_arm64"), "wrong-platform")
    only(audit(ws, {"pkg/fast.so": fast}), "wrong-platform")
    both = {"pkg/fast.pyd": fast, "pkg/libhelper.so": shared(ws, "libhelper.so", HELPER)}
    assert audit(ws, both, "py3-none-any") == []
    only(
        findings(ws, "audit", (ws.root / "fast.dll").rename(ws.root / "fast.so")),
        "extension-suffix",
    )


@needs_mingw
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("python311.dll", []),
        ("PYTHON3.dll", []),
        ("python312.dll", ["error wrong-python"]),
        ("MSVCP140.dll", ["warning library-missing"]),
        ("libstdc++-6.dll", ["error library-missing"]),
    ],
)
def test_windows_dlls_from_outside(ws, name, expected):
    dll(ws, name, HELPER)
    assert names(audit(ws, {"fast.pyd": dll(ws, "f.dll", USES_HELPER, name)}, WINDOWS)) == expected


@needs_mingw
def test_windows_dlls_in_the_wheel(ws):
    helper = dll(ws, "Helper.dll", HELPER)
    files = {"pkg/fast.pyd": dll(ws, "fast.dll", USES_HELPER, "Helper.dll")}
    assert audit(ws, {**files, "pkg/helper.DLL": helper}, WINDOWS) == []
    files["pkg.libs/Helper.dll"] = helper
    only(audit(ws, files, WINDOWS), "library-unreachable")
    assert audit(ws, {**files, "pkg/__init__.py": b"os.add_dll_directory(d)"}, WINDOWS) == []


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("g++", []),
        pytest.param(MINGW, [], marks=needs_mingw),
        pytest.param(MINGW, ["-Wa,-mbig-obj"], marks=needs_mingw),
    ],
)
def test_objects_of_two_abis_in_a_static_library(ws, compiler, flags):
    sources = {
        "a_long_name_of_a_user.o": 'int f() { return size(""); }',
        "b.o": "int size(S) { return 0; }",
    }
    for abi, (name, source) in enumerate(sources.items()):
        source = "#include <string>\nusing S = std::string; int size(S);" + source
        how = {"compiler": compiler.replace("gcc", "g++"), "language": "c++"}
        compile_to(ws.root / name, source, "-c", f"-D_GLIBCXX_USE_CXX11_ABI={abi}", *flags, **how)
    subprocess.run(["ar", "rcS", "x.a", *sources], cwd=ws.root, check=True)
    assert "x.a(a_long_name_of_a_user.o)" in words(
        only(findings(ws, "audit", "x.a"), "mixed-cxx-abis")
    )


def test_a_lone_library(ws):
    shared(ws, "libhelper.so", HELPER)
    shared(ws, "fast.so", USES_HELPER, "-lhelper", "-Wl,-rpath,$ORIGIN")
    assert findings(ws, "audit", "fast.so", "libhelper.so") == []
    (ws.root / "libhelper.so").unlink()
    only(findings(ws, "audit", "fast.so"), "library-missing")
    ws.write({"notes.txt": "text"})
    only(findings(ws, "audit", "notes.txt"), "binary-damaged")


@pytest.mark.parametrize("style", ["gnu", "sysv"])
def test_a_library_with_no_section_headers_is_read(ws, style):
    data = bytearray(shared(ws, "fast.so", INIT, f"-Wl,--hash-style={style}"))
    data[40:48], data[60:64] = bytes(8), bytes(4)
    assert "PyInit_fast" in words(only(audit(ws, {"quick.so": bytes(data)}), "extension-init"))


@pytest.mark.parametrize("compiler", ["gcc", pytest.param(MINGW, marks=needs_mingw)])
def test_damaged_binaries_end_in_a_verdict(ws, compiler):
    """The sanitizers are the judge of the changed ones. Every cut one must be named."""
    source = "#include <stdio.h>\nint PyInit_fast(void) { return puts(0); }"
    library = shared(ws, "fast.dll", source, "-s", "-w", compiler=compiler)
    compile_to(ws.root / "a_long_name_of_an_object.o", source, "-c", "-w", compiler=compiler)
    subprocess.run(["ar", "rc", "x.a", "a_long_name_of_an_object.o"], cwd=ws.root, check=True)
    rng = random.Random(1)
    files = {}
    for kind, whole in enumerate([library, (ws.root / "x.a").read_bytes()]):
        for n in range(300):
            data = bytearray(whole)
            for _ in range(40):
                data[rng.randrange(8, len(data))] = rng.choice([0, 1, 0x7F, 0xFF])
            files[f"changed/{kind}/{n}.so"] = bytes(data)
    files.update({f"cut/{n}.so": library[:n] for n in range(200, len(library) - 1, 97)})
    damaged = " ".join(f["message"] for f in audit(ws, files) if f["name"] == "binary-damaged")
    assert [name for name in files if name.startswith("cut") and f"'{name}'" not in damaged] == []


def test_text_silencing_and_exit_codes(ws, fast):
    wheel = pack(ws, {"pkg/quick.so": fast, "pkg/rapid.so": fast})
    result = ws.run("audit", wheel, code=1)
    assert "[extension-init]" in result.err
    assert "More: docs/findings/audit.md#extension-init" in result.err
    assert "2 errors, 0 warnings" in result.err
    assert "1 error, 0 warnings, 1 silenced" in (
        ws.run("audit", "--silence=extension-init:quick", wheel, code=1).err
    )
    ws.write({".bazelrc": "audit --silence=extension-init"})
    assert "2 silenced" in ws.run("audit", "pkg-*.whl").err
    assert "'extension-init'" in ws.run("audit", "--silence=extension-int", wheel, code=2).err
    for wrong in ([], ["absent.whl"], ["absent*.whl"], ["."]):
        ws.run("audit", *wrong, code=2)


@pytest.mark.parametrize("area", ["audit", "configure", "doctor", "wheel"])
def test_each_finding_has_its_section(area):
    rows = (ROOT / f"src/tools/findings/{area}.def").read_text()
    page = ROOT / f"docs/findings/{area}.md"
    sections = re.findall(r"^## ([a-z0-9-]+)$", page.read_text() if page.exists() else "", re.M)
    assert sorted(sections) == sorted(re.findall(r'^FINDING\(\w+, "(.*?)"', rows, re.M))
