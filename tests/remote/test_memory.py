"""Scheduling under a container's limit on memory. It needs root, to make a control group."""

import os
import sys
from pathlib import Path

import pytest

GIB = str(1 << 30)


@pytest.fixture
def group():
    """A new control group below this process's own, with 1 GiB and no swap."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    own = {controllers: path for _, controllers, path in lines}
    if "memory" in own:
        parent, limits = f"memory{own['memory']}", {"limit_in_bytes": GIB, "swappiness": "0"}
    else:
        parent, limits = own[""].lstrip("/"), {"max": GIB, "swap.max": "0"}
    folder = Path("/sys/fs/cgroup", parent, f"thyme-test-{os.getpid()}")
    try:
        folder.mkdir()
    except OSError as error:
        pytest.skip(f"cannot make a control group: {error}")
    try:
        for name, value in limits.items():
            (folder / f"memory.{name}").write_text(value)
        yield folder
    finally:
        while (folder / "cgroup.procs").read_text():
            os.sched_yield()
        folder.rmdir()


def test_eight_actions_of_600_mib_finish_in_1_gib(ws, group):
    rule = 'genrule(name = "g{0}", srcs = ["use.py"], outs = ["o{0}"], cmd = "{1} $< >$@")\n'
    script = "import time\nheld = b'x' * (600 << 20)\ntime.sleep({})\n"
    ws.write({"BUILD": "".join(rule.format(i, sys.executable) for i in range(8))})
    ws.tool = ["sh", "-c", f'echo $$ >{group}/cgroup.procs && exec "$@"', "sh", *ws.tool]
    flags = ["--jobs=8", "--local_resources=cpu=8"]

    ws.write({"use.py": script.format(1)})
    assert "tried once more, alone [out-of-memory]" in ws.run("build", *flags, "//...").err
    assert len(list((ws.root / "bazel-bin").glob("o?"))) == 8

    # The peaks are known now, so nothing is killed.
    ws.write({"use.py": script.format(0)})
    assert "WARNING" not in ws.run("build", *flags, "//...").err
