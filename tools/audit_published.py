"""Audits well-known published wheels, for Linux and for Windows. Any error is a false alarm.

    python3 -m tools.audit_published [FOLDER]

pip downloads the newest of each, some 300 MB in all, so CI does not run it. With FOLDER they are
kept there.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BOTH = ["grain", "grpcio", "numpy", "onnx", "pillow", "protobuf", "pyarrow", "scipy"]
LINUX = ["manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64"]
DOWNLOADS = [(LINUX, [*BOTH, "array-record"]), (["win_amd64"], BOTH)]


def download(folder: Path) -> None:
    for platforms, packages in DOWNLOADS:
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        command += ["--only-binary=:all:", "--python-version=3.12", f"--dest={folder}"]
        subprocess.run([*command, *(f"--platform={p}" for p in platforms), *packages], check=True)


def count_errors(wheel: Path) -> int:
    thyme = os.environ.get("THYME", "build/thyme")
    done = subprocess.run([thyme, "audit", "--json", wheel], stdout=subprocess.PIPE, check=False)
    report = json.loads(done.stdout)
    print(f"{wheel.name}: {report['errors']} errors, {report['warnings']} warnings")
    for finding in report["findings"]:
        print(f"  {finding['severity']}: {finding['message']} [{finding['name']}]")
    return int(report["errors"])


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        download(folder)
        return 1 if sum(count_errors(wheel) for wheel in sorted(folder.glob("*.whl"))) else 0


if __name__ == "__main__":
    sys.exit(main())
