"""Firefox's JSON backup: a tree of folders."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from graffiti_ray.document import Document, Problem
from graffiti_ray.sources.bookmarks import bookmark
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import BadRecordError, Item, date_of, tags_of, text_of

Node = dict[str, Any]


def bookmarks(root: Node, file: SourceFile) -> Iterator[Item]:
    # Old backups keep each tag as a folder under one root, with a copy of its bookmarks.
    filed: defaultdict[str, list[str]] = defaultdict(list)
    for node, folder, is_tag in _places(root):
        filed[str(node["uri"])] += folder[-1:] if is_tag else []
    order = {uri: position for position, uri in enumerate(filed)}
    places = [place for place in _places(root) if not place[2]]
    places.sort(key=lambda place: order[str(place[0]["uri"])])
    for number, (node, folder, _) in enumerate(places, 1):
        where = f"{file.name}, entry {number}"
        try:
            document = Document(
                url=text_of(node, "uri"),
                title=text_of(node, "title"),
                description=_description(node),
                tags=tags_of(node.get("tags"), ",") + filed[str(node["uri"])],
                date=date_of(node.get("dateAdded"), file),
            )
            keyword = text_of(node, "keyword")
            yield bookmark(document, where, file.options.settings, folder=folder, keyword=keyword)
        except BadRecordError as error:
            yield Problem(where, str(error))


def _children(node: Node, key: str) -> list[Node]:
    children = node.get(key)
    return [c for c in children if isinstance(c, dict)] if isinstance(children, list) else []


def _places(root: Node) -> Iterator[tuple[Node, list[str], bool]]:
    waiting: list[tuple[Node, list[str], bool]] = [(root, [], False)]
    while waiting:
        node, folder, is_tag = waiting.pop()
        if node.get("uri"):
            yield node, folder, is_tag
        if node.get("title") and not node.get("root"):
            folder = [*folder, str(node["title"])]
        is_tag = is_tag or node.get("root") == "tagsFolder"
        waiting += [(child, folder, is_tag) for child in reversed(_children(node, "children"))]


def _description(node: Node) -> str:
    for annotation in _children(node, "annos"):
        if annotation.get("name") == "bookmarkProperties/description":
            return text_of(annotation, "value")
    return ""
