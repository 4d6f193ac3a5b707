"""Rewrites src/tools/doctor/flag_eras.def: which releases of Bazel lack which of Thyme's flags.

    python3 -m tools.record_flag_eras

Bazel's help leaves out flags that it still takes, so the names are read from the @Option
annotations in its jar. tools/oracle installs each release on first use.
"""

import io
import os
import re
import struct
import subprocess
import textwrap
import zipfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "thyme-oracle"
RELEASES = (
    "0.17.2 0.18.0 0.19.1 0.20.0 0.21.0 0.22.0 0.23.2 0.24.1 0.25.1 0.26.1 0.27.0 0.28.1 0.29.0 "
    "1.2.0 2.1.0 4.2.2 5.4.1 6.5.0 7.7.1 8.7.0 9.0.0"
)
# Of each kind of entry in a class's constant pool, but for text.
ENTRY_SIZES = {5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2}
HEADER = """\
/* Written by tools/record_flag_eras.py.
 *
 *     FLAG_ERAS("up to", "from", "flags")
 *
 * The releases up to the first lack these flags, and so do those from the second on. */
"""


def names_in_class(data: bytes) -> set[str]:
    texts: dict[int, bytes] = {}
    index, at = 1, 10
    while index < struct.unpack_from(">H", data, 8)[0]:
        kind = data[at]
        size = (
            2 + struct.unpack_from(">H", data, at + 1)[0] if kind == 1 else ENTRY_SIZES.get(kind, 4)
        )
        if kind == 1:
            texts[index] = data[at + 3 : at + 1 + size]
        index += 2 if kind in (5, 6) else 1
        at += 1 + size
    names = set()
    for key in (i for i, text in texts.items() if text in (b"name", b"oldName")):
        element = re.escape(struct.pack(">H", key) + b"s") + b"(..)"
        for value in re.findall(b"(?=" + element + b")", data[at:], re.DOTALL):
            names.add(texts.get(int.from_bytes(value, "big"), b"").decode(errors="replace"))
    return names


def flags_of(release: str) -> set[str]:
    program = CACHE / release / "bin" / "bazel-real"
    if not program.exists():
        subprocess.run([ROOT / "tools" / "oracle", release, "--batch", "version"], check=True)
    names: set[str] = set()
    with (
        zipfile.ZipFile(program) as outer,
        zipfile.ZipFile(io.BytesIO(outer.read("A-server.jar"))) as jar,
    ):
        for member in jar.namelist():
            if member.startswith("com/google/devtools/") and member.endswith(".class"):
                data = jar.read(member)
                if b"Lcom/google/devtools/common/options/Option;" in data:
                    names |= names_in_class(data)
    return names


def main() -> None:
    tables = [*(ROOT / "src" / "options").rglob("*.def"), ROOT / "src" / "era" / "era.def"]
    known = set(re.findall(r"[\w:]+", "".join(path.read_text() for path in tables)))
    releases = RELEASES.split()
    flags = [flags_of(release) for release in releases]
    groups = defaultdict(list)
    for name in sorted(known & set().union(*flags)):
        having = [i for i, names in enumerate(flags) if name in names]
        groups[having[0], having[-1]].append(name)
    rows = [HEADER]
    for (first, last), names in sorted(groups.items()):
        before, after = ["", *releases][first], [*releases, ""][last + 1]
        if before or after:
            lines = textwrap.wrap(" ".join(names), 92, break_on_hyphens=False)
            rows.append(f'FLAG_ERAS("{before}", "{after}",')
            rows.append("\n".join(f'    "{line} "' for line in lines) + ")")
    (ROOT / "src" / "tools" / "doctor" / "flag_eras.def").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
