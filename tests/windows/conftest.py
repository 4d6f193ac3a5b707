import os

import pytest


@pytest.fixture(autouse=True)
def needs_the_windows_program():
    if not os.environ.get("THYME", "").endswith(".exe"):
        pytest.skip("THYME must name thyme.exe; tools/check_windows runs these")
