"""Whatever happens to a file of the output base, the next build gives what a clean build gives."""

import os
import re
import stat

from tests.trust import changes, outputs
from tests.trust.trial import walk

_NO_STATE = r"execroot/|external/[^@/]*made/"


def _span(rng, content):
    start = rng.randrange(len(content) + 1)
    return start, min(len(content), start + rng.choice([1, 8, 512]))


def _zero_part(rng, content):
    start, end = _span(rng, content)
    return content[:start] + bytes(end - start) + content[end:]


def _scramble_part(rng, content):
    start, end = _span(rng, content)
    return content[:start] + rng.randbytes(end - start) + content[end:]


def _drop_line(rng, content):
    lines = content.splitlines(keepends=True) or [b""]
    del lines[rng.randrange(len(lines))]
    return b"".join(lines)


HARMS = {
    "empty": lambda rng, content: b"",
    "cut": lambda rng, content: content[: rng.randrange(len(content) + 1)],
    "zero": lambda rng, content: bytes(len(content)),
    "zero part of": _zero_part,
    "scramble": lambda rng, content: rng.randbytes(len(content)),
    "scramble part of": _scramble_part,
    "drop a line of": _drop_line,
    "add to": lambda rng, content: content + rng.randbytes(100),
    "remove": None,
}


def _kinds_of_state(trial):
    """The files that are no outputs, by their folder and ending. Those of @made are sources."""
    kinds = {}
    for entry in [*walk(trial.base.parent), *(walk(trial.cache) if trial.cache.exists() else ())]:
        path = os.path.relpath(entry, trial.base)
        if entry.is_file(follow_symlinks=False) and not re.match(_NO_STATE, path):
            parts = path.split("/")
            kind = "/".join(parts[: {"state": 2, "..": 4}.get(parts[0], 1)])
            if parts[0] == "external":
                kind += "/marker" if len(parts) == 2 else "/" + parts[1]
            elif parts[0] == "state":
                kind += os.path.splitext(path)[1]
            kinds.setdefault(kind, []).append(entry.path)
    return kinds


def _harm(trial, path, harm):
    if harm == "remove":
        os.unlink(path)
        return
    before = os.stat(path)
    os.chmod(path, 0o644)
    with open(path, "r+b") as file:
        content = HARMS[harm](trial.rng, file.read())
        file.seek(0)
        file.write(content)
        file.truncate()
    os.chmod(path, stat.S_IMODE(before.st_mode))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def run(trial, steps):
    """Each step harms every file of one kind. The kinds and the harms take turns."""
    rng = trial.rng
    outputs.build(trial)
    for step in range(steps):
        kinds = _kinds_of_state(trial)
        kind = sorted(kinds)[(trial.seed + step) % len(kinds)]
        harm = rng.choice(list(HARMS))
        trial.history.append(f"{harm} {kind}")
        for path in kinds[kind]:
            _harm(trial, path, harm)
        trial.tally[f"damage to {kind}"] += 1
        trial.tally[f"harm: {harm}"] += 1
        for _ in range(rng.randrange(3)):
            trial.change(changes.ALL)
        outputs.build_equals_clean(trial)
