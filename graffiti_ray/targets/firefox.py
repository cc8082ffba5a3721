"""Editing Firefox's JSON backup. Restoring it replaces all bookmarks, so nothing may get lost."""

import json
from collections import defaultdict
from collections.abc import Sequence
from copy import copy

from graffiti_ray.document import fold_tag
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.firefox import Node, Place, load_backup, walk
from graffiti_ray.sources.records import tags_of
from graffiti_ray.sources.tag_cells import without_commas
from graffiti_ray.targets.bookmark_files import Appearance, Role, bookmark_key, inserted
from graffiti_ray.targets.changes import Change, Folder, folded

MAX_TAG_LENGTH = 100  # Firefox drops a longer one when it restores


class FirefoxBackup:
    def __init__(self, file: SourceFile) -> None:
        self._root = load_backup(file)
        self.entries: dict[str, list[Appearance]] = {}
        self.folders: dict[Folder, Role] = {}
        self._nodes: dict[Folder, Node] = {}
        self._places: dict[str, list[Place]] = defaultdict(list)
        # Old backups keep each tag as a folder with a copy of its bookmarks.
        self._in_tag_folders: dict[str, list[Place]] = defaultdict(list)
        for place in walk(self._root, file.name):
            node = place.node
            if key := bookmark_key(str(node.get("uri") or "")):
                (self._in_tag_folders if place.is_tag else self._places)[key].append(place)
            elif "container" in str(node.get("type")) and not place.is_tag:
                self._nodes.setdefault(place.path, node)
                self.folders.setdefault(place.path, _role(node))
        for key, places in self._places.items():
            filed = [
                tag for place in self._in_tag_folders.get(key, ()) for tag in place.folder[-1:]
            ]
            self.entries[key] = [Appearance(p.path, _tags(p.node) + filed) for p in places]

    def spell(self, tag: str) -> str | None:
        return without_commas(tag) if len(tag) <= MAX_TAG_LENGTH else None

    def index_of(self, key: str) -> int:
        return self._places[key][0].index

    def edited(self, changes: Sequence[Change]) -> bytes:
        replaced: dict[int, Node | None] = {}  # by the node's identity; None takes it out
        arriving: dict[int, list[tuple[int | None, Node]]] = defaultdict(list)
        for change in changes:
            gone, move = folded(change.removed), change.move
            for place in self._in_tag_folders.get(change.place, ()):
                if place.folder and fold_tag(place.folder[-1]) in gone:
                    replaced[id(place.node)] = None
            for place in self._places[change.place]:
                replaced[id(place.node)] = node = _retagged(place.node, change)
                if move and place.path == move.origin:
                    replaced[id(place.node)] = None
                    folder = self._nodes[move.destination]
                    arriving[id(folder)].append((move.destination_index, node))
        text = json.dumps(
            _rebuilt(self._root, replaced, arriving), ensure_ascii=False, separators=(",", ":")
        )
        return text.encode(errors="backslashreplace")  # half a character stays its JSON escape


def _role(folder: Node) -> Role:
    root = folder.get("root")
    return "toolbar" if root == "toolbarFolder" else "root" if root else "other"


def _tags(node: Node) -> list[str]:
    return [tag.strip() for tag in tags_of(node.get("tags"), ",") if tag.strip()]


def _retagged(node: Node, change: Change) -> Node:
    node, tags = copy(node), change.applied_to(_tags(node))
    if tags != _tags(node):
        node["tags"] = ",".join(tags)
        if not tags:
            del node["tags"]
    return node


def _rebuilt(
    folder: Node,
    replaced: dict[int, Node | None],
    arriving: dict[int, list[tuple[int | None, Node]]],
) -> Node:
    old = folder.get("children", [])
    if not isinstance(old, list) or not (old or id(folder) in arriving):
        return folder
    kept = (
        replaced.get(id(child), _rebuilt(child, replaced, arriving))
        if isinstance(child, dict)
        else child
        for child in old
    )
    children = [child for child in kept if child is not None]
    if len(children) < len(old) or id(folder) in arriving:
        children = [
            child | {"index": index} if isinstance(child, dict) else child
            for index, child in enumerate(inserted(children, arriving.get(id(folder), [])))
        ]
    return folder | {"children": children}
