"""Asks real Bazel: python3 -m tests.eras.record [REGEX]

Each version answers, in one server, the probes whose names match and that it lies beside.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.eras.probe import ANSWERS, FAILS, VERSIONS, sides
from tests.eras.probes import PROBES
from tools.eras import ROOT, read_rows


def ask_version(version, names, scratch, answers):
    root, home = scratch / "ws", scratch / "home"
    cache = os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")
    env = {**os.environ, "HOME": str(home), "XDG_CACHE_HOME": str(cache)}
    startup = [f"--output_base={scratch / 'out'}", f"--output_user_root={cache}/thyme-oracle/root"]
    startup.append("--host_jvm_args=-XX:TieredStopAtLevel=1")

    def bazel(*args):
        argv = [ROOT / "tools" / "oracle", version, *startup, *args]
        return subprocess.run(argv, cwd=root, env=env, capture_output=True, text=True)

    root.mkdir()
    try:
        for name in names:
            for path in [*root.iterdir(), home]:
                shutil.rmtree(path, ignore_errors=True)
                path.unlink(missing_ok=True)
            probe = PROBES[name]
            # Bazel prints nothing for a file that it has evaluated before.
            (root / "WORKSPACE").touch()
            bazel("clean")
            answer, output = probe.ask(root, bazel)
            said = {"answer": answer}
            if answer == FAILS:
                error = re.search(
                    r"^(?:ERROR|FAIL).*(?:\n(?!ERROR|INFO|WARN|Load).*)*", output, re.M
                )
                words = (error[0] if error else output).replace(str(scratch), "").split()
                said["because"] = " ".join(words)[-240:]
            answers.setdefault(name, {})[version] = said
            print(version, name, said, flush=True)
    finally:
        bazel("shutdown")


def main(pattern=""):
    rows = {row.name: row for row in read_rows()}
    beside = {name: dict(sides(rows[name.partition("/")[0]])) for name in PROBES}
    answers = json.loads(ANSWERS.read_text()) if ANSWERS.exists() else {}
    for version in VERSIONS:
        names = [name for name in PROBES if version in beside[name] and re.search(pattern, name)]
        if not names:
            continue
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            ask_version(version, names, Path(scratch).resolve(), answers)
        kept = {
            name: {v: answers[name][v] for v in beside[name] if v in answers[name]}
            for name in PROBES
            if name in answers
        }
        ANSWERS.write_text(json.dumps(kept, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
