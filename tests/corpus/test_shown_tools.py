"""The blocks of the manual that run the project's own tools, some with real Bazel."""

import sys
from pathlib import Path

from tests.conftest import ROOT, THYME
from tests.docs.pages import shown
from tests.docs.terminal import Terminal


@shown("checkout")
def test_in_a_copy_of_the_checkout(ws, block):
    """What a command records or generates there is what is committed."""
    terminal = Terminal(ws).with_own_home()
    (ws.root / "WORKSPACE").unlink()
    terminal.shell(f"git -C '{ROOT}' ls-files -z | tar -C '{ROOT}' --null -cT - | tar -x")
    terminal.shell("git init --quiet; git add --all")
    for folder in ("build", "build-test"):
        (ws.root / folder).symlink_to(THYME.parent)
    terminal.env["THYME"] = str(THYME)
    terminal.run(block, {".venv/bin": Path(sys.executable).parent})
    assert terminal.shell("git --no-pager diff") == ""
