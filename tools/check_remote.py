"""Builds and tests part of a corpus project on a real cluster, and does the same locally.

    python3 -m tools.check_remote re2 //:re2 //:charclass_test

The cluster has two worker processes, and both must be used. The outputs must be the same, and a
second checkout in another folder must get every action from the cluster's cache.
"""

import argparse
import hashlib
import json
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from tools import projects
from tools.projects import Project
from tools.remote_servers import Cluster


def run(project: Project, folder: Path, *args: str) -> tuple[set[str], dict[str, str]]:
    """Gives what ran the commands, and the digest of each output."""
    profile = folder.with_suffix(".json")
    projects.thyme(folder).run(
        project, "test", f"--profile={profile}", "--test_timeout=3000", *args
    )
    events = json.loads(profile.read_text())["traceEvents"]
    runners = {event["args"]["runner"] for event in events if "out" in event}
    outputs = {
        str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.glob("execroot/*/bazel-out/*/bin/**/*")
        if path.is_file() and not path.is_symlink() and not path.name.endswith("_manifest")
    }
    return runners, outputs


def check(project: Project, targets: list[str], cluster: Cluster, scratch: Path) -> list[str]:
    """Returns the faults."""
    remote = [f"--remote_executor={cluster.url}", "--remote_download_all", *targets]
    other = replace(
        project, root=shutil.copytree(project.root, scratch / "checkout", symlinks=True)
    )
    _, expected = run(project, scratch / "local", *targets)
    faults = []
    for checkout, runner in [(project, "remote"), (other, "remote cache hit")]:
        runners, outputs = run(checkout, scratch / runner.replace(" ", "-"), *remote)
        if runners != {runner}:
            faults.append(f"commands were run by {sorted(runners)}, not only by '{runner}'")
        different = {path for path, _ in outputs.items() ^ expected.items()}
        faults += [f"{runner}: {path} differs from the local build's" for path in sorted(different)]
    if not all(cluster.executions()):
        faults.append("a worker was given no action")
    print(f"{project.name}: {len(expected)} outputs compared; workers ran {cluster.executions()}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project")
    parser.add_argument("targets", nargs="+")
    args = parser.parse_args()
    project = projects.corpus_project(args.project)
    with tempfile.TemporaryDirectory() as scratch, Cluster(Path(scratch, "cluster")) as cluster:
        faults = check(project, args.targets, cluster, Path(scratch))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
