"""Which files of a folder are documents."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from graffiti_ray.document import Problem
from graffiti_ray.sources.formats import KNOWN_SUFFIXES, MARKDOWN_SUFFIXES, PAGE_SUFFIXES

NEVER_CONTENT = ("node_modules", "__pycache__", "_site", "_layouts", "_includes", "site-packages")
SITE_MACHINERY = ("public", "themes", "scaffolds", "vendor", "assets", "_data", "_sass", "_plugins")
SITE_CONFIGURATION = re.compile(
    r"(hugo|config|zola|astro\.config)\.(toml|ya?ml|json|m?[jt]s)|config"
)
ABOUT_THE_FOLDER = re.compile(
    r"(readme|licen[cs]e|changelog|contributing|code_of_conduct|robots|requirements)\.(md|txt)",
    re.I,
)


def folder_files(folder: Path) -> Iterator[Path | Problem]:
    """In a fixed order. Of a site's checkout, only the posts."""
    absolute = folder.resolve()
    above = (absolute, *absolute.parents)
    inside = any(_posts_folder(parent) in above for parent in absolute.parents)
    return _walk(folder, inside or absolute.name in ("_posts", "_drafts"))


def _posts_folder(folder: Path) -> Path | None:
    """Where a Hugo, Zola or Astro site has its posts, if this is one."""
    try:
        for posts in (folder / "content", folder / "src" / "content"):
            if posts.is_dir() and any(
                SITE_CONFIGURATION.fullmatch(p.name) for p in folder.iterdir()
            ):
                return posts
    except OSError:
        pass
    return None


def _walk(top: Path, in_site: bool) -> Iterator[Path | Problem]:
    waiting = [(top, in_site)]
    while waiting:
        folder, in_site = waiting.pop()
        if not in_site and (posts := _posts_folder(folder)):
            waiting.append((posts, True))
            continue
        try:
            with os.scandir(folder) as scan:
                entries = sorted((e for e in scan if e.name[0] != "."), key=lambda e: e.name)
        except OSError as error:
            yield Problem(str(folder), f"cannot be listed ({error.strerror})")
            continue
        names = {entry.name for entry in entries}
        # At the top of a Jekyll or Hexo site, the files are pages and the posts are below.
        site_top = "_config.yml" in names and bool(names & {"_posts", "source"})
        below = []
        for entry in entries:
            path = folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                # A browser saves a page's images and frames beside it.
                assets = re.sub(r"[_-](files|Dateien|fichiers)$", ".html", entry.name)
                machinery = entry.name in NEVER_CONTENT or (
                    assets != entry.name and assets in names
                )
                if not machinery and not (site_top and entry.name in SITE_MACHINERY):
                    below.append((path, in_site or site_top))
            elif not site_top and is_readable(entry.name, in_site) and entry.is_file():
                yield path
        waiting += reversed(below)


def is_readable(name: str, in_site: bool = False) -> bool:
    name = name.lower()
    if ABOUT_THE_FOLDER.fullmatch(name):
        return False
    if in_site:
        dated_page = name.endswith(PAGE_SUFFIXES) and re.match(r"\d{4}-\d\d-\d\d-", name)
        return name.endswith(MARKDOWN_SUFFIXES) or bool(dated_page)
    return name.removesuffix(".gz").endswith(KNOWN_SUFFIXES)
