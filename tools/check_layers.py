"""Checks that the folders of src/ depend one way, and that only the OS layer knows the OS.

The allowed includes are those of cmake/Components.cmake.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache

from tools.projects import ROOT

STANDARD_HEADERS = {
    *(
        "assert",
        "ctype",
        "errno",
        "float",
        "inttypes",
        "limits",
        "math",
        "setjmp",
        "stdalign",
        "stdarg",
    ),
    *("stdatomic", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string", "time"),
}
LIBRARY_HEADERS = re.compile(
    r"(openssl|sanitizer|curl|nghttp2|protobuf-c)/.*|xxhash|pcre2|jansson|tommath|archive(_entry)?"
)

# Compilers tell the system by too many macros to list, but nearly all start with an underscore.
CONDITION = re.compile(r"\s*#\s*(?:el)?if(?:n?def)?\b(.*)")
SYSTEM_MACRO = re.compile(r"\b(_\w+|WIN\w*|linux|unix)\b")
NEUTRAL_MACROS = {"__clang__", "__has_feature", "__SANITIZE_ADDRESS__", "__SANITIZE_THREAD__"}

# What these folders read must go through their Task, or a stored plan could be stale.
SEALED_FOLDERS = {"load", "action", "analysis", "cc", "rules"}
UNRECORDED_READ = re.compile(r"\b(fs_(?!fail)\w+|os_(l?stat|open|map|list|getenv|environment))\(")
PRINTING = re.compile(r"\b(f?printf|f?puts|os_stdout|os_stderr)\(")


@cache
def reachable(folder: str) -> frozenset[str]:
    text = (ROOT / "cmake" / "Components.cmake").read_text()
    row = re.search(rf"^thyme_component\({folder}(?: USES ([a-z ]+))?[ )]", text, re.MULTILINE)
    if not row:
        sys.exit(f"src/{folder} is not in cmake/Components.cmake")
    return frozenset({folder}).union(*(reachable(used) for used in (row[1] or "").split()))


def faults(folder: str, line: str) -> Iterator[str]:
    if (own := re.match(r'#include "(\w+)/', line)) and own[1] not in reachable(folder):
        yield f"{folder} may not include {own[1]}"
    if (system := re.match(r"#include <(.*)\.h>", line)) and folder != "os":
        known = system[1] in STANDARD_HEADERS or LIBRARY_HEADERS.fullmatch(system[1])
        if not known:
            yield f"only src/os may include <{system[1]}.h>"
    if folder != "os" and (condition := CONDITION.match(line)):
        for macro in sorted(set(SYSTEM_MACRO.findall(condition[1])) - NEUTRAL_MACROS):
            yield f"only src/os may test {macro} at compile time; ask os/traits.h at run time"
    if folder in SEALED_FOLDERS and (read := UNRECORDED_READ.search(line)):
        yield f"{read[1]} bypasses the Task, so the seal would not know of it"
    # Running out of memory leaves no way to make a Diag.
    if folder not in ("cli", "os") and PRINTING.search(line) and "out-of-memory" not in line:
        yield "only src/cli prints"


def main() -> int:
    found = [
        f"{path.relative_to(ROOT)}:{number}: {fault}"
        for path in sorted((ROOT / "src").rglob("*"))
        if path.suffix in (".c", ".h", ".def")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        for fault in faults(path.relative_to(ROOT / "src").parts[0], line)
    ]
    print("\n".join(found) or "the layers hold")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
