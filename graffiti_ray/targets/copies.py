"""A bookmark file is never changed: its tags and moves go to a copy."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path

from graffiti_ray.document import Origin
from graffiti_ray.errors import UsageError
from graffiti_ray.files import write_atomically
from graffiti_ray.sources.cleaning import distinct_tags
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.targets.bookmark_files import BookmarkFile
from graffiti_ray.targets.changes import Change, Folder, UnchangedError
from graffiti_ray.targets.firefox import FirefoxBackup
from graffiti_ray.targets.journal import Kind, Run
from graffiti_ray.targets.netscape import BookmarkHtml


def file_digest(path: Path) -> bytes:
    """Empty if the file cannot be read."""
    try:
        return sha256(path.read_bytes()).digest()
    except OSError:
        return b""


class BookmarkCopy:
    """A place is a bookmark's key. One write takes all changes."""

    def __init__(self, kind: Kind, original: Path, copy: Path, options: ReadOptions) -> None:
        """`original` is the copy itself when an earlier run's work goes on."""
        self.destination = Origin("file", str(copy))
        self.original, self.is_new = original, original != copy
        self._copy, self._digest = copy, file_digest(original)
        format = FirefoxBackup if kind == "firefox" else BookmarkHtml
        self.file: BookmarkFile = format(SourceFile.at(original, options))

    def spell(self, tag: str, place: str) -> str | None:
        return self.file.spell(tag)

    def read_tags(self, change: Change) -> list[str]:
        if change.place not in self.file.entries:
            raise UnchangedError("it is no longer in the file")
        return distinct_tags(tag for entry in self.file.entries[change.place] for tag in entry.tags)

    def check(self, change: Change) -> None:
        """A bookmark that the user has moved elsewhere stays there."""
        if change.move and not self.is_in(change.place, change.move.origin):
            change.move = None
        if change.move and change.move.destination not in self.file.folders:
            raise UnchangedError("the folder that it came from is gone")

    def is_in(self, place: str, folder: Folder) -> bool:
        return any(entry.folder == folder for entry in self.file.entries.get(place, ()))

    def why_stale(self) -> str | None:
        if file_digest(self.original) != self._digest:
            return f"{self.original} has changed since the diff was made"
        if self.is_new and self._copy.exists():
            return f"{self._copy} has appeared since the diff was made"
        return None

    def write(self, changes: Sequence[Change]) -> None:
        try:
            write_atomically(self._copy, [self.file.edited(changes)], like=self.original)
        except OSError as error:
            raise UnchangedError(f"{error.strerror} ({self._copy})") from error


def choose_copy(
    run: Run, earlier: Sequence[Run], output: Path | None, options: ReadOptions
) -> BookmarkCopy:
    """Goes on with the last copy of this very export, and never overwrites any other file."""
    original, output = Path(run.target), output and output.resolve()
    related = (r for r in reversed(earlier) if run.target in (r.target, r.destination.name))
    last = next((r for r in related if r.kind == run.kind), None)
    if last and (copy := Path(last.destination.name)).is_file():
        same = last.original_digest == run.original_digest or copy == original
        if same and output in (None, copy):
            return BookmarkCopy(run.kind, copy, copy, options)
    if output and output.exists():
        raise UsageError(f"{output} exists already: remove it, or name another --output.")
    suffix = ".json" if run.kind == "firefox" else original.suffix
    if output and run.kind == "firefox" and output.suffix != suffix:
        raise UsageError("Firefox restores only a file whose name ends in .json: change --output.")
    numbers = ("" if number == 1 else f"-{number}" for number in count(1))
    names = (original.with_name(f"{original.stem}-tagged{number}{suffix}") for number in numbers)
    copy = output or next(name for name in names if not name.exists())
    return BookmarkCopy(run.kind, original, copy, options)
