"""Bookmarks in a running linkding."""

from collections.abc import Sequence

from graffiti_ray.identity import url_key
from graffiti_ray.sources.linkding import Linkding, RefusedError
from graffiti_ray.store.records import Record
from graffiti_ray.targets.changes import Change, UnchangedError
from graffiti_ray.targets.export_formats import one_word


class LinkdingBookmarks:
    all_at_once = False

    def __init__(self, spec: str) -> None:
        self._app = Linkding(spec)
        self.destination = self._app.origin

    def place(self, record: Record) -> str | None:
        id = str(record.extras.get("linkding_id"))
        return f"{id} {record.key}" if id.isdecimal() else None

    def spell(self, tag: str, place: str) -> str:
        return one_word(tag)

    def read_tags(self, change: Change) -> list[str]:
        id, _, key = change.place.partition(" ")
        try:
            bookmark = self._app.bookmark(int(id))
        except RefusedError as error:
            raise UnchangedError(str(error)) from error
        if url_key(str(bookmark.get("url"))) != key:
            raise UnchangedError("its URL has changed")
        return [str(tag) for tag in bookmark["tag_names"]]

    def write(self, changes: Sequence[Change]) -> None:
        for change in changes:
            try:
                self._app.replace_tags(int(change.place.partition(" ")[0]), change.after)
            except RefusedError as error:
                raise UnchangedError(str(error)) from error
