"""Hugo: a string is one tag, `params` comes first, and `cascade` hands fields down."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from graffiti_ray.sources.front_matter import FrontMatter, Key, parse_front_matter
from graffiti_ray.sources.globs import matches
from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.sources.sites.configuration import (
    Configuration,
    find_file,
    first_file,
    read_start,
    unreadable,
)
from graffiti_ray.sources.sites.site import (
    ListSite,
    UnsureError,
    as_list,
    as_table,
    below,
    field_key,
)

CONFIGURATION_NAMES = ("hugo", "config")
# In config/, each of these may have a file of its own.
SECTIONS = ("cascade", "taxonomies", "languages", "module")
INDEX_SUFFIXES = (".md", ".markdown", ".html")


class Hugo(ListSite):
    tool = "Hugo"

    def __init__(self, root: Path) -> None:
        self._files = Configuration()
        self._settings = self._read_settings(root)
        self._languages = as_table(self._settings.get("languages"))
        self._default_language = str(self._settings.get("defaultcontentlanguage", "en")).lower()
        self._folder_languages = dict(self._content_folders(root))
        super().__init__(root, list(self._folder_languages))
        self._cascades = cache(self._cascades_down_to)
        self._is_bundle = cache(self._is_leaf_bundle)

    def _read_settings(self, root: Path) -> dict[str, Any]:
        settings = as_table(self._files.read(find_file(root, CONFIGURATION_NAMES)))
        for folder in (root / "config" / "_default", root / "config" / "production"):
            layer = as_table(self._files.read(find_file(folder, CONFIGURATION_NAMES)))
            for name in SECTIONS:
                if section := self._files.read(find_file(folder, [name])):
                    layer[name] = as_table(section).get(name, section)
            for name, value in layer.items():
                merges = isinstance(value, dict)
                settings[name] = as_table(settings.get(name)) | value if merges else value
        return settings

    def _content_folders(self, root: Path) -> Iterator[tuple[Path, str | None]]:
        """Each with its language, if it has one."""
        named: list[tuple[Any, Any]] = [(self._settings.get("contentdir") or "content", None)]
        named += [(as_table(v).get("contentdir"), code) for code, v in self._languages.items()]
        named += [(mount.get("source"), mount.get("lang")) for mount in self._content_mounts()]
        return ((Path(os.path.normpath(root / str(name))), code) for name, code in named if name)

    def _content_mounts(self) -> list[dict[str, Any]]:
        mounts = map(as_table, as_list(as_table(self._settings.get("module")).get("mounts")))
        return [mount for mount in mounts if str(mount.get("target")).startswith("content")]

    def why_left_out(self, path: Path, is_folder: bool) -> str | None:
        if cause := super().why_left_out(path, is_folder):
            return cause
        for pattern in as_list(self._settings.get("ignorefiles")):
            with suppress(re.error):
                if re.search(str(pattern), path.as_posix()):
                    return "is in Hugo's ignoreFiles"
        is_index = not is_folder and path.name.startswith("index.")
        inside = self.content_folder(path) not in (None, path, path.parent)
        if inside and not is_index and self._is_bundle(path.parent):
            return "is a resource of a page bundle, not a post"
        return None

    def _is_leaf_bundle(self, folder: Path) -> bool:
        page, section = (self._index_file(folder, stem, None) for stem in ("index", "_index"))
        return bool(page and not section)

    def tag_key(self, matter: FrontMatter, field: str | None) -> Key:
        key = field_key(field)
        return ("params", *key) if matter.has(("params", *key)) else key

    def inherited(self, path: Path, matter: FrontMatter, name: str) -> Any:
        """The nearest cascade that sets the field wins, and within one its first fitting entry."""
        self._files.check_sound("cascade")
        content = self.content_folder(path)
        if content is None:
            return None
        language = self._language(path, content)
        own = as_list(matter.fields.get("cascade"))
        for entry in map(as_table, own + self._cascades(path.parent, content, language)):
            values = entry | as_table(entry.get("params"))
            target = as_table(entry.get("target") or entry.get("_target"))
            if name in values and self._is_target(target, below(path, content), language):
                return values[name]
        return None

    def _language(self, path: Path, content: Path) -> str:
        stem, _, code = path.stem.lower().rpartition(".")
        if stem and code in self._languages:
            return code
        return self._folder_languages[content] or self._default_language

    def _cascades_down_to(self, folder: Path, content: Path, language: str) -> list[Any]:
        """The entries that reach a folder, nearest first."""
        if folder == content:
            tables = as_table(self._languages.get(language)), self._settings
            above = [entry for table in tables for entry in as_list(table.get("cascade"))]
        else:
            above = self._cascades(folder.parent, content, language)
        index = self._index_file(folder, "_index", language)
        if index is None or self._language(index, content) != language:
            return above
        text = read_start(index)
        if "cascade" not in text.lower():
            return above
        try:
            return as_list(parse_front_matter(text).fields.get("cascade")) + above
        except BadRecordError as error:
            raise unreadable(index) from error

    def _index_file(self, folder: Path, stem: str, language: str | None) -> Path | None:
        stems = [*(f"{stem}.{code}" for code in self._languages if language in (None, code)), stem]
        return first_file(folder, (name + suffix for name in stems for suffix in INDEX_SUFFIXES))

    def _is_target(self, target: dict[str, Any], file: str, language: str) -> bool:
        if not target:
            return True
        file = f"/{file.lower()}"
        page = file.rpartition(".")[0].removesuffix(f".{language}").removesuffix("/index")
        facts = {"kind": "page", "lang": language, "path": page.replace(" ", "-")}
        globs = {name: str(glob).lower() for name, glob in target.items() if glob}
        failed = [n for n, fact in facts.items() if n in globs and not matches(globs[n], fact)]
        # Before 0.123, Hugo matched the file's name and not the page's.
        by_version = failed == ["path"] and matches(globs["path"], file)
        moved = "path" in globs and any(m["target"] != "content" for m in self._content_mounts())
        if by_version or moved or (not failed and globs.keys() - facts.keys()):
            raise UnsureError("may inherit tags from a cascade, depending on how Hugo is run")
        return not failed

    def check_writable(self, path: Path, text: str, matter: FrontMatter, field: str | None) -> None:
        self._files.check_sound("taxonomies")
        taxonomies = self._settings.get("taxonomies")
        if field is None and isinstance(taxonomies, dict):
            names = {str(name).lower() for name in taxonomies.values()}
            if "tags" not in names and not matter.has(self.tag_key(matter, field)):
                raise UnsureError("is in a Hugo site with no taxonomy `tags`; try --tag-field")
