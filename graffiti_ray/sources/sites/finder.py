"""Which tool a folder belongs to, told from the folder and those above it."""

import re
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.sources.sites.configuration import find_file, first_file, has_folder, read_start
from graffiti_ray.sources.sites.hugo import Hugo
from graffiti_ray.sources.sites.jekyll import Jekyll
from graffiti_ray.sources.sites.site import ContentSite, ListSite, Site, is_within
from graffiti_ray.sources.sites.zola import Zola

PLAIN = Site()
HUGO_FOLDERS = ("archetypes", "layouts", "themes", "config/_default")


class SiteFinder:
    """Looks at each folder once, so keep one only for the length of a command."""

    def __init__(self) -> None:
        self.site = cache(self._site)
        self._generator = cache(self._nearest_generator)
        self._vault = cache(self._nearest_vault)
        self._why_folder_left_out = cache(self._why_folder_or_parent_left_out)

    def _site(self, folder: Path) -> Site:
        """Posts that are written in Obsidian follow the generator that publishes them."""
        generator, vault = self._generator(folder), self._vault(folder)
        if generator and vault and vault.root:
            apart = vault.root != generator.root and is_within(vault.root, generator.root)
            if not generator.posts_only or (apart and generator.why_left_out(vault.root, True)):
                return vault
        return generator or vault or PLAIN

    def why_left_out(self, path: Path, is_folder: bool = False) -> str | None:
        """Why the tools find no post in this file or folder."""
        if is_folder:
            return self._why_folder_left_out(path)
        return self._why_folder_left_out(path.parent) or self._own_cause(path, path.parent)

    def _why_folder_or_parent_left_out(self, folder: Path) -> str | None:
        if self.site(folder).root in (None, folder):
            return None
        return self._why_folder_left_out(folder.parent) or self._own_cause(folder, folder)

    def _own_cause(self, path: Path, folder: Path) -> str | None:
        site, vault, is_folder = self.site(folder), self._vault(folder), path == folder
        cause = site.why_left_out(path, is_folder)
        return cause or (vault.why_left_out(path, is_folder) if vault and vault != site else None)

    def _nearest_generator(self, folder: Path) -> ContentSite | None:
        found = _generator_at(folder)
        return found if found or folder.parent == folder else self._generator(folder.parent)

    def _nearest_vault(self, folder: Path) -> Site | None:
        if has_folder(folder, ".obsidian"):
            from graffiti_ray.sources.sites.obsidian import Obsidian  # its patterns are costly

            return Obsidian(folder)
        return None if folder.parent == folder else self._vault(folder.parent)


def _generator_at(folder: Path) -> ContentSite | None:
    has = partial(has_folder, folder)
    may_have_content = has("content", *HUGO_FOLDERS) or find_file(folder, ["hugo"])
    if may_have_content and (site := _content_site(folder, has(*HUGO_FOLDERS))):
        return site
    if has("src/content") and any(folder.glob("astro.config.*")):
        return ContentSite(folder, [folder / "src" / "content"])
    if configuration := find_file(folder, ["_config"]):
        if has("source") and not has("_posts") and not _says(configuration, "source"):
            return ListSite(folder, [folder / "source"])  # Hexo
        is_jupyter_book = first_file(folder, ["_toc.yml"])
        return None if is_jupyter_book else Jekyll(folder)
    return Jekyll(folder) if has("_posts") and first_file(folder, ["Gemfile"]) else None


def _content_site(folder: Path, has_hugo_folders: bool) -> ContentSite | None:
    file = find_file(folder, ["hugo", "zola", "config"])
    has_content = has_folder(folder, "content")
    if file is None:
        return Hugo(folder) if find_file(folder / "config/_default", ["hugo", "config"]) else None
    if has_content and (file.stem == "zola" or _says(file, "base_url")):
        return Zola(file)
    if file.stem == "hugo" or _says(file, "baseurl|contentdir"):
        # Such a file can also lie among notes, which a site would leave out, every one.
        site = Hugo(folder)
        is_site = has_folder(folder, "archetypes", "layouts") or _says(file, "contentdir")
        return site if is_site or any(map(Path.is_dir, site.content)) else None
    if not has_content:
        return None
    is_hugo = has_hugo_folders or file.suffix == ".toml"
    return Hugo(folder) if is_hugo else ContentSite(folder, [folder / "content"])


def _says(file: Path, names: str) -> bool:
    """Whether it has such a top-level setting. A file with a mistake in it still tells its tool."""
    with suppress(BadRecordError):
        top = read_start(file).partition("\n[")[0]
        return bool(re.search(rf"""^(?:\{{?\s*")?(?:{names})"? *[:=]""", top, re.I | re.M))
    return False
