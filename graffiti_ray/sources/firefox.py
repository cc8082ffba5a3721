"""Firefox's JSON backup: a tree of folders."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.sources.bookmarks import bookmark, check_folder_depth
from graffiti_ray.sources.files import FILE_MARKS, SourceFile
from graffiti_ray.sources.records import BadRecordError, Item, date_of, objects_of, tags_of, text_of

Node = dict[str, Any]
LZ4_MAGIC = b"mozLz40\0"  # of the .jsonlz4 backups that Firefox makes by itself
ROOT_NAMES = {
    "bookmarksMenuFolder": "Bookmarks Menu",
    "toolbarFolder": "Bookmarks Toolbar",
    "unfiledBookmarksFolder": "Other Bookmarks",
    "mobileFolder": "Mobile Bookmarks",
}


class Place(Struct):
    """Where a node is. For a folder, the paths include its own name."""

    node: Node
    index: int = 0  # among its siblings
    folder: tuple[str, ...] = ()  # only the folders that the user made
    path: tuple[str, ...] = ()  # from Firefox's root folder on
    is_tag: bool = False  # under the root where old backups keep tags as folders


def is_backup(file: SourceFile) -> bool:
    if file.head.startswith(LZ4_MAGIC):
        return True
    return file.opening.lstrip().startswith("{") and '"text/x-moz-place-container"' in file.opening


def load_backup(file: SourceFile) -> Node:
    """The whole tree, from JSON or from its compressed form."""
    try:
        text = _unpacked(file) if file.head.startswith(LZ4_MAGIC) else file.read_text()
        root = json.loads(text.strip(FILE_MARKS), strict=False)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"{file.name} is damaged or cut short; back up again.") from error
    if not isinstance(root, dict) or "x-moz-place" not in str(root.get("type")):
        raise SourceError(f"{file.name} is not a backup of Firefox's bookmarks.")
    return root


def _unpacked(file: SourceFile) -> str:
    from lz4 import block

    packed, limit = file.read()[len(LZ4_MAGIC) :], file.options.settings.max_file_bytes
    if int.from_bytes(packed[:4], "little") > limit:
        raise SourceError(
            f"{file.name} unpacks to over {limit:,} bytes; raise max_file_bytes under [sources]"
            " to read it."
        )
    try:
        return bytes(block.decompress(packed)).decode()
    except block.LZ4BlockError as error:
        raise ValueError from error


def read(file: SourceFile) -> Iterator[Item]:
    return bookmarks(load_backup(file), file)


def bookmarks(root: Node, file: SourceFile) -> Iterator[Item]:
    # Old backups keep each tag as a folder under one root, with a copy of its bookmarks.
    filed: defaultdict[str, list[str]] = defaultdict(list)
    places = [place for place in walk(root, file.name) if place.node.get("uri")]
    for place in places:
        filed[str(place.node["uri"])] += place.folder[-1:] if place.is_tag else ()
    order = {uri: position for position, uri in enumerate(filed)}
    places = [place for place in places if not place.is_tag]
    places.sort(key=lambda place: order[str(place.node["uri"])])
    for number, place in enumerate(places, 1):
        where, node, folder = f"{file.name}, entry {number}", place.node, list(place.folder)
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


def walk(root: Node, name: str) -> Iterator[Place]:
    """Every node, in the order of the file."""
    waiting = [(Place(root), 0)]
    while waiting:
        place, depth = waiting.pop()
        node = place.node
        check_folder_depth(depth, name)
        if root_name := ROOT_NAMES.get(str(node.get("root"))):
            place.path += (root_name,)
        elif node.get("title") and not node.get("root") and not node.get("uri"):
            place.folder += (str(node["title"]),)
            place.path += (str(node["title"]),)
        place.is_tag = place.is_tag or node.get("root") == "tagsFolder"
        yield place
        for index, child in reversed(list(enumerate(objects_of(node.get("children"))))):
            waiting.append((Place(child, index, place.folder, place.path, place.is_tag), depth + 1))


def _description(node: Node) -> str:
    for annotation in objects_of(node.get("annos")):
        if annotation.get("name") == "bookmarkProperties/description":
            return text_of(annotation, "value")
    return ""
