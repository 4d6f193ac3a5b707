"""Reading the findings of a command, and applying their fixes as a user would."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

MINGW = "x86_64-w64-mingw32-gcc-posix"
needs_mingw = pytest.mark.skipif(not shutil.which(MINGW), reason="no MinGW")


def findings(ws, command, *args, **how):
    """All findings. Checks that the exit code says whether there is an error among them."""
    result = ws.run(command, "--json", *args, code=None, **how)
    assert result.code in (0, 1), result.text
    found = json.loads(result.out)["findings"]
    assert result.code == any(f["severity"] == "error" for f in found), result.text
    return found


def names(found):
    return sorted(f"{f['severity']} {f['name']}" for f in found)


def only(found, name, severity="error"):
    assert names(found) == [f"{severity} {name}"], json.dumps(found, indent=1)
    return found[0]


def words(finding):
    """The message and the evidence."""
    return "\n".join([finding["message"], *(note["text"] for note in finding["evidence"])])


def apply_fix(finding):
    """Pastes the fix where it says: in place of a line, or at the end of a file."""
    fix = finding["fix"]
    path, number = Path(fix["place"]["file"]), fix["place"]["line"]
    lines = path.read_text().splitlines() if path.exists() else []
    if number:
        lines[number - 1] = fix["paste"]
    else:
        lines.append(fix["paste"])
    path.write_text("\n".join(lines) + "\n")


def compile_to(path, source, *flags, compiler="gcc", language="c"):
    """Compiles one text, and gives the bytes of the output."""
    path.parent.mkdir(parents=True, exist_ok=True)
    command = [compiler, "-fPIC", "-x", language, "-", "-x", "none", "-o", path.name, *flags]
    subprocess.run(command, input=source, text=True, check=True, cwd=path.parent)
    return path.read_bytes()


def doctor(ws, *args, **how):
    return findings(ws, "doctor", *args, **how)


def cure(ws, found, *flags, targets=("//...",), **how):
    """Pastes the fix of each finding. Then `doctor` must find nothing, and the build succeed."""
    for finding in found if isinstance(found, list) else [found]:
        apply_fix(finding)
    assert doctor(ws, *flags, *targets, **how) == []
    ws.run("build", *(f for f in flags if not f.startswith("--silence")), *targets, **how)
