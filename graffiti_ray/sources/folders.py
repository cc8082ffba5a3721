"""Which files of a folder are documents."""

import os
from collections.abc import Iterator
from pathlib import Path

from graffiti_ray.document import Problem


def folder_files(folder: Path) -> Iterator[Path | Problem]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))
