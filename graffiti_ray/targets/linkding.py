"""Bookmarks in a running linkding. A place is a bookmark's ID, a space, and its URL's digest."""

from collections.abc import Sequence

from graffiti_ray.identity import digest, url_key
from graffiti_ray.sources.linkding import Linkding, RefusedError
from graffiti_ray.sources.tag_cells import one_word
from graffiti_ray.targets.changes import Change, UnchangedError

MAX_TAG_LENGTH = 64


def bookmark_place(id: object, url: str) -> str | None:
    return f"{id} {digest(url_key(url)).hex()}" if str(id).isdecimal() else None


def bookmark_id(place: str) -> int:
    return int(place.partition(" ")[0])


class LinkdingBookmarks:
    def __init__(self, spec: str, *, any_url: bool = False) -> None:
        """Tags were chosen for one URL, but are taken back with `any_url`."""
        self._app, self._any_url = Linkding(spec), any_url
        self.destination = self._app.origin

    def spell(self, tag: str, place: str) -> str | None:
        return one_word(tag) if len(tag) <= MAX_TAG_LENGTH else None

    def read_tags(self, change: Change) -> list[str]:
        id = bookmark_id(change.place)
        try:
            bookmark = self._app.bookmark(id)
        except RefusedError as error:
            raise UnchangedError(str(error)) from error
        if not self._any_url and bookmark_place(id, str(bookmark.get("url"))) != change.place:
            raise UnchangedError("its URL has changed since the diff was made")
        return [str(tag) for tag in bookmark["tag_names"]]

    def check(self, change: Change) -> None:
        """Only linkding's answer tells."""

    def write(self, changes: Sequence[Change]) -> dict[str, list[str]]:
        """linkding adds the tags of its auto-tagging rules to whatever it is sent."""
        stored = {}
        for change in changes:
            try:
                answer = self._app.replace_tags(bookmark_id(change.place), change.after)
            except RefusedError as error:
                raise UnchangedError(str(error)) from error
            stored[change.place] = [str(tag) for tag in answer["tag_names"]]
        return stored
