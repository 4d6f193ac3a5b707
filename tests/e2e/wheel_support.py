"""What the tests of `thyme wheel` share."""

import json
import tempfile
import zipfile
from pathlib import Path

from tests import host

PYPROJECT = '[project]\nname = "demo"\nversion = "1.0"\n'
PYTHON_TAG = "cp{}{}".format(*host.PYTHON_VERSION)

# On Windows an extension is also linked to its Python.
HEADERS = {
    "WORKSPACE": f"""
        new_local_repository(
            name = "python",
            path = "{host.PYTHON_INCLUDE}",
            build_file_content = '''cc_library(name = "python", hdrs = glob(["**/*.h"]),
                includes = ["."], visibility = ["//visibility:public"],
                deps = {host.pick([], ["@rules_python//python/cc:current_py_cc_headers"])})''',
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
    result = ws.run("wheel", "--json", f"--python={host.PYTHON}", *args, **options)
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
    return host.output_of([host.PYTHON, "-S", "-c", code], cwd=unpack(ws, wheel)).strip()
