"""What each run of `apply` changed. It lives beside the labels and commits with them."""

from typing import Literal

from msgspec import Struct, field

from graffiti_ray.document import Origin
from graffiti_ray.identity import path_key
from graffiti_ray.sources.folder_options import FolderOptions
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.labels import bookmark_source
from graffiti_ray.store.subtables import Subtable
from graffiti_ray.targets.changes import Change
from graffiti_ray.targets.linkding import bookmark_id
from graffiti_ray.urls import redacted

Kind = Literal["markdown", "netscape", "firefox", "linkding", "export"]
COPIED: tuple[Kind, ...] = ("netscape", "firefox")  # their tags go to a copy of the file


class Run(Struct, omit_defaults=True):
    """What one command did to one target. Its other targets have the same number."""

    kind: Kind
    target: str  # what the user named; for several posts, the folder that holds them all
    destination: Origin
    # Which field each post has its tags in.
    folder_options: FolderOptions = field(default_factory=FolderOptions, name="as_added")
    number: int = 0
    part: int = 0  # which of the command's targets this is
    time: str = ""
    settled: bool = False  # it is known of each change whether it took place
    # For a copy: the digest of its original, and its own if this run created it.
    original_digest: bytes = b""
    created_digest: bytes = b""


RUNS = Subtable("run", Run)
CHANGES = Subtable("change", Change)


def runs(view: View) -> list[Run]:
    """Oldest first."""
    return [run for _, run in RUNS.items(view)]


def changes_of(view: View, run: Run) -> list[Change]:
    of_all_parts = CHANGES.items(view, pack_id(run.number))
    changes = [change for _, change in of_all_parts if change.part == run.part]
    for change in changes:
        if not change.source:  # it is from store format 1
            change.source, change.name = _source_of(run, change.place), redacted(change.name)
    return changes


def _source_of(run: Run, place: str) -> str:
    if run.kind == "linkding":
        return bookmark_source(run.target, bookmark_id(place))
    return path_key(place) if run.kind == "markdown" else run.destination.name


def save_run(edit: Edit, run: Run) -> None:
    if not run.number:
        run.number = edit.value("runs", int, 0) + 1
        edit.set_value("runs", run.number)
    RUNS.put(edit, pack_id(run.number) + _unless_first(run.part), run)


def save_change(edit: Edit, run: Run, change: Change) -> None:
    key = pack_id(run.number) + pack_id(change.id) + _unless_first(change.serial)
    CHANGES.put(edit, key, change)


def _unless_first(index: int) -> bytes:
    return pack_id(index) if index else b""
