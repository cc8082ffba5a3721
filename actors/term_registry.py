"""The central actor that gives each word its one ID."""

from functools import cached_property
from pathlib import Path

from graffiti_ray.store.terms import TermStore


class TermRegistry:
    def __init__(self, path: Path) -> None:
        self._path = path

    def __repr__(self) -> str:
        return "TermRegistry"

    def register(self, words: list[str]) -> list[int]:
        return self._terms.register(words)

    @cached_property
    def _terms(self) -> TermStore:
        return TermStore(self._path)
