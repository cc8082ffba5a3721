"""Obsidian: tags are also inline and hold few signs, and templates are not notes."""

import re
from contextlib import suppress
from pathlib import Path

from graffiti_ray.sources.front_matter import FrontMatter, Key
from graffiti_ray.sources.globs import composed
from graffiti_ray.sources.sites.configuration import Configuration
from graffiti_ray.sources.sites.inline_tags import find_inline_tags, is_tag
from graffiti_ray.sources.sites.site import (
    SINGULARS,
    InlineTag,
    Site,
    as_list,
    as_table,
    below,
    field_key,
)
from graffiti_ray.sources.tag_cells import one_word

# The files of .obsidian that name a template or a folder of them, and under which key.
TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "zk-prefixer.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
}


class Obsidian(Site):
    tool = "Obsidian"
    syntaxes = ("yaml",)
    block_lists = True
    may_have_bare_headers = False
    titles_are_file_names = True
    root: Path

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._files = Configuration()
        self._templates = {
            composed(str(place)).strip("/").lower().removesuffix(".md")
            for name, key in TEMPLATE_SETTINGS.items()
            for place in self._setting(name, key)
        }
        self._ignored: list[re.Pattern[str]] = []
        for entry in filter(None, self._setting("app.json", "userignorefilters")):
            text = composed(str(entry))
            is_pattern = len(text) > 2 and text[0] == text[-1] == "/"
            pattern = text[1:-1] if is_pattern else f"^{re.escape(text)}"
            with suppress(re.error):  # as Obsidian does
                self._ignored.append(re.compile(pattern, re.I))

    def _setting(self, file: str, key: str) -> list[object]:
        return as_list(as_table(self._files.read(self.root / ".obsidian" / file)).get(key))

    def why_left_out(self, path: Path, is_folder: bool) -> str | None:
        place = composed(below(path, self.root))
        if place and place.lower().removesuffix(".md") in self._templates:
            return "holds Obsidian's templates" if is_folder else "is one of Obsidian's templates"
        if not is_folder and any(pattern.search(place) for pattern in self._ignored):
            return "is among Obsidian's excluded files"
        return None

    def tag_key(self, matter: FrontMatter, field: str | None) -> Key:
        """Older notes have the singular, which an edit turns into the plural."""
        key = field_key(field)
        singular = (SINGULARS.get(key[0], key[0]),)
        return singular if matter.has(singular) and not matter.has(key[:1]) else key

    def joint(self, string: str) -> str | None:
        return None  # since 1.9, only a list is read

    def inline_tags(self, body: str) -> list[InlineTag]:
        return find_inline_tags(body)

    def spell(self, tag: str) -> str | None:
        name = one_word(tag)
        return name if is_tag(name) else None

    def check_writable(self, path: Path, text: str, matter: FrontMatter, field: str | None) -> None:
        super().check_writable(path, text, matter, field)
        self._files.check_sound()
        self._check_starts_on_line_1(text, matter)
