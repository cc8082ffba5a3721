"""A tool's own settings files."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from graffiti_ray.sources.front_matter import Syntax, parse_fields
from graffiti_ray.sources.records import BadRecordError

SYNTAXES: dict[str, Syntax] = {".toml": "toml", ".yaml": "yaml", ".yml": "yaml", ".json": "json"}
MAX_CHARACTERS = 2_000_000


class Configuration:
    """Reads files, and remembers if one could not be read: that must not pass for an empty one."""

    def __init__(self) -> None:
        self._broken: dict[Path, str | None] = {}  # with the text, if there is any

    def read(self, path: Path | None) -> Any:
        if path is None or not first_file(path.parent, [path.name]):
            return {}
        text = None
        try:
            text = read_start(path)
            return parse_fields(text, SYNTAXES[path.suffix])
        except BadRecordError:
            self._broken[path] = text and f"{path.stem} {text.lower()}"
            return {}

    def check_sound(self, setting: str = "") -> None:
        """Raises BadRecordError if a file that may have this setting could not be read."""
        for path, text in self._broken.items():
            if text is None or (text and setting in text):
                raise unreadable(path)


def unreadable(path: Path) -> BadRecordError:
    return BadRecordError(f"depends on {path}, which cannot be read")


def read_start(path: Path, characters: int = MAX_CHARACTERS) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(characters)
    except OSError as error:
        raise unreadable(path) from error


def find_file(folder: Path, stems: Iterable[str]) -> Path | None:
    """The first settings file with one of these names."""
    return first_file(folder, (stem + suffix for stem in stems for suffix in SYNTAXES))


# With strings, since making a Path takes longer than looking at the file.
def first_file(folder: Path, names: Iterable[str]) -> Path | None:
    return next(map(Path, filter(os.path.isfile, (f"{folder}/{name}" for name in names))), None)


def has_folder(folder: Path, *names: str) -> bool:
    return any(map(os.path.isdir, (f"{folder}/{name}" for name in names)))
