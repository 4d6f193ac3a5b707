"""Where `thyme wheel` enters: python run_step.py REQUEST_FILE [FOLDER_OF_LIBRARIES...]

Older Pythons can run this file, to say what they lack.
"""

import os
import sys

sys.path[:0] = [os.path.dirname(__file__), *sys.argv[2:]]
try:
    if sys.hexversion < 0x030A0000:
        raise ImportError("it is older than 3.10")
    import pyproject_metadata

    if not hasattr(pyproject_metadata, "extras_project"):
        raise ImportError("its pyproject-metadata is older than 0.9")
    from thyme_build.steps import main
except ImportError as error:
    sys.exit(str(error))
print("ready", flush=True)  # without this, src/tools/wheel/helper.c tries another Python
main(sys.argv[1])
