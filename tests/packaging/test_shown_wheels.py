"""The blocks of the manual that make and install wheels."""

from tests.conftest import ROOT
from tests.docs.pages import shown
from tests.docs.terminal import Terminal


@shown("spelling")
def test_in_a_copy_of_the_spelling_example(ws, block):
    terminal = Terminal(ws, "spelling").with_cache().with_venv()
    version = terminal.shell("python -c 'import sys; print(*sys.version_info[:2], sep=\".\")'")
    terminal.run(block, {"3.12": version.strip()})


@shown("backend")
def test_with_thyme_as_the_backend(ws, block):
    terminal = Terminal(ws, "spelling").with_cache().with_venv()
    del terminal.env["THYME_METADATA_PYTHON"]
    terminal.env["SKBUILD_CMAKE_BUILD_TYPE"] = "None"  # compiles in half the time
    terminal.run(block, {"PATH/TO/THYME": ROOT})
    assert "did you mean thyme?" in terminal.shell("cd /; spelling tyme")
    assert len(list(ws.root.glob("dist/spelling-*"))) == 2
