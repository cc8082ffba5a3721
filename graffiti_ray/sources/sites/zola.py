"""Zola: tags are under `taxonomies`, and one that the site does not declare fails the build."""

from pathlib import Path

from graffiti_ray.sources.front_matter import FrontMatter, Key
from graffiti_ray.sources.globs import matches
from graffiti_ray.sources.sites.configuration import Configuration
from graffiti_ray.sources.sites.site import ListSite, UnsureError, as_list, as_table, field_key


class Zola(ListSite):
    tool = "Zola"
    syntaxes = ("yaml", "toml")

    def __init__(self, configuration: Path) -> None:
        super().__init__(configuration.parent, [configuration.parent / "content"])
        self._files = Configuration()
        self._settings = as_table(self._files.read(configuration))

    def why_left_out(self, path: Path, is_folder: bool) -> str | None:
        globs = map(str, as_list(self._settings.get("ignored_content")))
        # In Zola's globs, one star crosses folders too.
        if any(matches(glob.replace("*", "**"), path.as_posix()) for glob in globs):
            return "is in Zola's ignored_content"
        return super().why_left_out(path, is_folder)

    def tag_key(self, matter: FrontMatter, field: str | None) -> Key:
        key = field_key(field)
        return key if len(key) > 1 else ("taxonomies", *key)

    def spell(self, tag: str) -> str | None:
        """A tag that leaves nothing for its URL fails the build."""
        return None if tag.isascii() and not any(map(str.isalnum, tag)) else tag

    def check_writable(self, path: Path, text: str, matter: FrontMatter, field: str | None) -> None:
        super().check_writable(path, text, matter, field)
        self._files.check_sound()
        if matter.syntax is None:
            raise UnsureError("has no front matter, so Zola does not take it for a page")
        table, *_, name = self.tag_key(matter, field)
        code = Path(path.stem).suffix[1:] or str(self._settings.get("default_language", "en"))
        language = as_table(as_table(self._settings.get("languages")).get(code.lower()))
        is_default = not language or code == self._settings.get("default_language", "en")
        declared = as_list(language.get("taxonomies"))
        declared = declared + as_list(self._settings.get("taxonomies")) if is_default else declared
        if table == "taxonomies" and name not in (as_table(one).get("name") for one in declared):
            raise UnsureError(f"is in a Zola site that declares no taxonomy `{name}` for it")
