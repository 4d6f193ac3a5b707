"""Finds the herb that was meant."""

from importlib import resources

from spelling._native import distance

__all__ = ["distance", "nearest"]


def nearest(typed: str) -> str:
    words = resources.files(__name__).joinpath("words.txt").read_text().split()
    return min(words, key=lambda word: distance(typed, word))
