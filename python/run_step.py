"""Where `thyme wheel` enters: python run_step.py REQUEST_FILE [FOLDER_OF_LIBRARIES...]

Older Pythons can run this far, to say what it lacks.
"""

import os
import sys

UNFIT = 86  # src/tools/wheel/helper.c then tries another Python

sys.path[:0] = [os.path.dirname(__file__), *sys.argv[2:]]
try:
    if sys.hexversion < 0x030A0000:
        raise ImportError("it is older than 3.10")
    import pyproject_metadata

    if not hasattr(pyproject_metadata, "extras_project"):
        raise ImportError("its pyproject-metadata is older than 0.9")
    from thyme_build.steps import main
except ImportError as error:
    print(error)
    sys.exit(UNFIT)
main(sys.argv[1])
