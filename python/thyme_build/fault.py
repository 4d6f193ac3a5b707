"""The error that reaches the user, with the parts of a Diag."""

from pathlib import Path


class Fault(Exception):
    def __init__(
        self, name: str, message: str, *, fix: str = "", file: Path | None = None, line: int = 0
    ) -> None:
        super().__init__(message)
        self.name = name
        self.message = message
        self.fix = fix
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else f"{self.file}: " if self.file else ""
        return f"ERROR: {place}{self.message} [{self.name}]" + (self.fix and f"\n  Fix: {self.fix}")
