"""The `Bookmarks` file in a profile of Chrome, Edge, Brave or Vivaldi: a tree of folders."""

from collections.abc import Iterator
from typing import Any

from graffiti_ray.document import Document, Problem
from graffiti_ray.sources.bookmarks import bookmark, check_folder_depth
from graffiti_ray.sources.dates import date_or_none
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import BadRecordError, Item, objects_of, text_of

Node = dict[str, Any]
# The file has these names in the browser's language, where they would pass for the user's own.
ROOT_NAMES = {"bookmark_bar": "Bookmarks bar", "synced": "Mobile bookmarks"}
SECONDS_FROM_1601_TO_1970 = 11_644_473_600


def is_bookmarks_file(parsed: Node) -> bool:
    return isinstance(parsed.get("roots"), dict) and "bookmark_bar" in parsed["roots"]


def bookmarks(parsed: Node, file: SourceFile) -> Iterator[Item]:
    for number, (node, folder) in enumerate(_links(parsed["roots"], file.name), 1):
        where = f"{file.name}, entry {number}"
        try:
            document = Document(text_of(node, "url"), text_of(node, "name"), date=_date(node))
            yield bookmark(document, where, file.options.settings, folder=folder)
        except BadRecordError as error:
            yield Problem(where, str(error))


def _links(roots: Node, file_name: str) -> Iterator[tuple[Node, list[str]]]:
    waiting = [
        (root, [ROOT_NAMES.get(key, "Other bookmarks")])
        for key, root in reversed(roots.items())
        if isinstance(root, dict) and key != "trash"
    ]
    while waiting:
        node, folder = waiting.pop()
        check_folder_depth(len(folder), file_name)
        if "url" in node:
            yield node, folder
        for child in reversed(objects_of(node.get("children"))):
            name = "" if "url" in child else str(child.get("name") or "")
            waiting.append((child, [*folder, name] if name else folder))


def _date(node: Node) -> str | None:
    added = text_of(node, "date_added")[:20]  # microseconds
    seconds = int(added) // 1_000_000 - SECONDS_FROM_1601_TO_1970 if added.isdecimal() else 0
    return date_or_none(max(seconds, 0))
