"""Jekyll: a string is split on spaces, `defaults` hands fields down, and some files are static."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from graffiti_ray.sources.front_matter import FrontMatter, Key
from graffiti_ray.sources.globs import composed, matches
from graffiti_ray.sources.sites.configuration import Configuration, find_file, has_folder
from graffiti_ray.sources.sites.site import (
    NOT_A_POST,
    SINGULARS,
    ContentSite,
    UnsureError,
    as_list,
    as_table,
    below,
    field_key,
    is_within,
)

MACHINERY = ("public", "themes", "vendor", "assets", "gemfiles")
JEKYLLS_OWN = ("_config.yml", "_config.yaml", "_config.toml", "_data", "_sass", "_plugins")
POST_NAME = re.compile(r"\d{2,4}-\d\d?-\d\d?-")
OLD_TYPES = {"post": "posts", "page": "pages", "draft": "drafts"}


class Jekyll(ContentSite):
    tool = "Jekyll"
    syntaxes = ("yaml",)

    def __init__(self, root: Path) -> None:
        self._files = Configuration()
        settings = self._settings = as_table(self._files.read(find_file(root, ["_config"])))
        self._source = Path(os.path.normpath(root / str(settings.get("source") or ".")))
        self._collections_folder = self._source / str(settings.get("collections_dir") or ".")
        collections = settings.get("collections")
        names = collections if isinstance(collections, dict) else as_list(collections)
        self._collections = {f"_{name}".lower() for name in ("posts", "drafts", *names)}
        super().__init__(root, [self._source])
        self.posts_only = has_folder(self._collections_folder, "_posts")

    def why_left_out(self, path: Path, is_folder: bool) -> str | None:
        if path == self._source or not is_within(path, self._source):
            return super().why_left_out(path, is_folder)
        place = composed(below(path, self._source))
        if self._is_listed("include", place) or path.name in as_list(self._settings.get("include")):
            return None
        if self._is_listed("exclude", place + "/" * is_folder):
            return "is under `exclude` in Jekyll's configuration"
        if is_folder and (
            path.name.lower() in self._collections or path == self._collections_folder
        ):
            return None
        # At the top of a blog, the files are pages and the posts are below.
        at_top = self.posts_only and "/" not in place and (not is_folder or place in MACHINERY)
        built = is_folder and place == str(self._settings.get("destination")).strip("./")
        # Notes that only have a theme for GitHub Pages are notes, published or not.
        is_blog = self.posts_only or self._settings.get("collections") or path.name in JEKYLLS_OWN
        special = is_blog and path.name.startswith(("_", "#", "~")) and self._type(path) == "pages"
        return NOT_A_POST if at_top or built or special else None

    def _is_listed(self, setting: str, place: str) -> bool:
        patterns = (composed(str(p)).lstrip("/") for p in as_list(self._settings.get(setting)) if p)
        return any(place.startswith(p) or fnmatchcase(place.rstrip("/"), p) for p in patterns)

    def _type(self, path: Path) -> str:
        """`pages`, `drafts`, or the name of its collection, such as `posts`."""
        if not is_within(path, self._collections_folder):
            return "pages"
        folders = below(path, self._collections_folder).split("/")[:-1]
        candidates = [name for name in folders if name in ("_posts", "_drafts")] + folders[:1]
        return next((name[1:] for name in candidates if name.lower() in self._collections), "pages")

    def tag_key(self, matter: FrontMatter, field: str | None) -> Key:
        key = field_key(field)
        singular = SINGULARS.get(key[0])
        return (singular,) if singular and matter.fields.get(singular) is not None else key

    def split(self, string: str, key: Key) -> list[str]:
        """Commas are read as they were meant, though Jekyll keeps them in the tags."""
        return [string] if key[-1] in SINGULARS.values() else super().split(string, key)

    def listed_tags(self, path: Path, matter: FrontMatter, field: str | None) -> list[str]:
        """A field with no value leaves the default in force."""
        key = self.tag_key(matter, field)
        if matter.value(key) is not None:
            return self.own_tags(matter, field)
        names = [name for name in (SINGULARS.get(key[-1]), key[-1]) if name]
        found = (self.tags_in(self.inherited(path, matter, name), (name,)) for name in names)
        return next(filter(None, found), [])

    def inherited(self, path: Path, matter: FrontMatter, name: str) -> Any:
        """The scope with the longest path wins, then one with a type, then the later."""
        self._files.check_sound("defaults")
        best, value = (-1, False), None
        for entry in map(as_table, as_list(self._settings.get("defaults"))):
            scope, offered = as_table(entry.get("scope")), as_table(entry.get("values")).get(name)
            rank = (len(str(scope.get("path") or "").lstrip("/")), "type" in scope)
            if offered is not None and rank >= best and self._is_in_scope(path, scope):
                best, value = rank, offered
        return value

    def _is_in_scope(self, path: Path, scope: dict[str, Any]) -> bool:
        kind, wanted = self._type(path), str(scope.get("type"))
        if "type" in scope and OLD_TYPES.get(wanted, wanted) != kind:
            return False
        place = composed(below(path, self._source if kind == "pages" else self._collections_folder))
        prefix = composed(str(scope.get("path") or ""))
        if folder := below(self._collections_folder, self._source):
            prefix = prefix.removeprefix(f"{folder}/")
        if "*" in prefix:
            return matches(prefix, place) or matches(f"{prefix.rstrip('/')}/**", place)
        return place.startswith(prefix)

    def check_writable(self, path: Path, text: str, matter: FrontMatter, field: str | None) -> None:
        super().check_writable(path, text, matter, field)
        self._files.check_sound("exclude")
        kind, key = self._type(path), self.tag_key(matter, field)
        if kind not in ("posts", "drafts") and not (matter.syntax and text.startswith("---")):
            raise UnsureError("is a static file to Jekyll, and front matter could break the build")
        if kind == "posts" and not POST_NAME.match(path.name):
            raise UnsureError("has no date in its name, so Jekyll ignores it")
        self._check_starts_on_line_1(text, matter)
        names = [str(name.value) for name, _ in matter.node.value] if matter.node else []
        if field is None and any(name != key[0] == name.lower() for name in names):
            raise UnsureError(f"has capitals in the name `{key[0]}`, so Jekyll ignores the field")
        if key in (("tags",), ("tag",)):
            self._check_tags_field(path, matter)

    def _check_tags_field(self, path: Path, matter: FrontMatter) -> None:
        value = matter.fields.get("tags")
        if self.inherited(path, matter, "tag") is not None:
            raise UnsureError("inherits a `tag`, which Jekyll reads instead of any `tags`")
        if matter.fields.get("tag") is not None:
            return
        value = self.inherited(path, matter, "tags") if value is None else value
        if isinstance(value, str) and re.search("[,，]", value):
            raise UnsureError("has commas that Jekyll takes for part of its tags; make them a list")
