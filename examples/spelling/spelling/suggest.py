"""The `spelling` command."""

import sys

import spelling
from spelling.suggestion_pb2 import Suggestion


def suggest(typed: str) -> Suggestion:
    word = spelling.nearest(typed)
    return Suggestion(word=word, edits=spelling.distance(typed, word))


def main() -> None:
    for typed in sys.argv[1:]:
        found = suggest(typed)
        print(f"{typed}: did you mean {found.word}? (edits: {found.edits})")
