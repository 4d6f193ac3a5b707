"""`doctor` and `audit` with Windows as the host."""

from tests.e2e.findings_support import cure, doctor, findings, names, only


def test_a_flag_and_a_suffix_are_found_and_mended(ws):
    files = {
        "BUILD": 'cc_binary(name = "fast.dll", srcs = ["m.c"], linkshared = True)',
        "m.c": "__declspec(dllexport) void *PyInit_fast(void) { return 0; }\n",
        ".bazelrc": b"build --copt=/O2\r\n",
    }
    ws.write(files)
    found = doctor(ws)
    assert names(found) == ["error compiler-flag", "error extension-suffix"]
    cure(ws, found)
    for name in ("fast.pyd", "fast.so"):
        ws.write({name: (ws.root / "bazel-bin/fast.pyd").read_bytes()})
    assert findings(ws, "audit", "fast.pyd") == []
    only(findings(ws, "audit", "fast.so"), "extension-suffix")
