"""What the tests of `thyme wheel` share."""

import json
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

PYPROJECT = '[project]\nname = "demo"\nversion = "1.0"\n'
PYTHON_TAG = f"cp{sys.version_info.major}{sys.version_info.minor}"

HEADERS = {
    "WORKSPACE": f"""
        new_local_repository(
            name = "python",
            path = "{sysconfig.get_config_var("INCLUDEPY")}",
            build_file_content = '''cc_library(name = "python", hdrs = glob(["**/*.h"]),
                includes = ["."], visibility = ["//visibility:public"])''',
        )
    """
}


def extension_source(name, value, before=""):
    """An extension whose attribute `value` is that C expression."""
    return f"""
        #include <Python.h>
        {before}
        static struct PyModuleDef module = {{PyModuleDef_HEAD_INIT, "{name}", NULL, -1, NULL}};
        PyMODINIT_FUNC PyInit_{name}(void) {{
            PyObject *m = PyModule_Create(&module);
            PyModule_AddIntConstant(m, "value", {value});
            return m;
        }}
    """


def make_wheel(ws, *args, **options):
    result = ws.run("wheel", "--json", f"--python={sys.executable}", *args, **options)
    return Path(json.loads(result.out)["wheel"]), result


def package_files(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return [name for name in archive.namelist() if ".dist-info/" not in name]


def unpack(ws, wheel):
    folder = Path(tempfile.mkdtemp(dir=ws.scratch))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def run_unpacked(ws, wheel, code):
    """What the code prints, run away from the workspace."""
    command = [sys.executable, "-S", "-c", code]
    done = subprocess.run(command, cwd=unpack(ws, wheel), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
