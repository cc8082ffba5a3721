"""Which files of a folder are documents. What is left out is counted."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from graffiti_ray.document import Problem
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.files import MARKDOWN_SUFFIXES
from graffiti_ray.sources.formats import KNOWN_SUFFIXES, PAGE_SUFFIXES
from graffiti_ray.sources.front_matter import OPENING
from graffiti_ray.sources.globs import matches
from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.sources.sites.configuration import read_start
from graffiti_ray.sources.sites.finder import SiteFinder
from graffiti_ray.sources.sites.site import NOT_A_POST, below, is_within

NEVER_CONTENT = ("node_modules", "__pycache__", "_site", "_layouts", "_includes", "site-packages")
# Spelled as a repository has them: "License.md" is a note.
ABOUT_THE_FOLDER = re.compile(
    r"((?i:readme)|LICEN[CS]E|CHANGELOG|CONTRIBUTING|CODE_OF_CONDUCT|SECURITY)\.(?i:md|txt)"
    r"|(?i:licen[cs]e|robots|requirements)\.txt"
)
# Nobody expects these to be read, and a blog has thousands.
MEDIA = re.compile(
    r".*\.(png|jpe?g|gif|webp|avif|heic|svg|ico|mp[34]|m4a|mov|webm|ogg|wav|woff2?|[ot]tf)", re.I
)
SAVED_PAGE_ASSETS = re.compile(r"[_-](files|Dateien|fichiers)$")
EXCLUDED = "is under `exclude` in the [sources] settings"


def folder_files(
    folder: Path, settings: SourceSettings, sites: SiteFinder
) -> Iterator[Path | Problem]:
    """In a fixed order. Of a site's checkout, only the posts."""
    top = folder.resolve()
    base = sites.site(top).root or top
    # Whoever names a folder that its site leaves out wants it read.
    by_site_rules = not sites.why_left_out(top, is_folder=True)
    waiting = [(folder, top)]
    while waiting:
        as_named, absolute = waiting.pop()
        try:
            with os.scandir(as_named) as scan:
                entries = sorted((e for e in scan if e.name[0] != "."), key=lambda e: e.name)
        except OSError as error:
            yield Problem(str(as_named), f"cannot be listed ({error.strerror})")
            continue
        site, names, folders = sites.site(absolute), {entry.name for entry in entries}, []
        posts_only = by_site_rules and (site.posts_only or top.name in ("_posts", "_drafts"))
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            if not is_folder and MEDIA.fullmatch(entry.name):
                continue
            path = absolute / entry.name
            cause = EXCLUDED if _is_excluded(path, base, settings) else None
            if by_site_rules:
                cause = cause or sites.why_left_out(path, is_folder)
            if is_folder:
                cause = cause or _why_no_content(entry.name, names)
            else:
                cause = cause or _why_no_document(entry, path, posts_only)
            if cause:
                yield Problem(str(as_named / entry.name), cause, harmless=True)
            elif is_folder:
                folders.append((as_named / entry.name, path))
            else:
                yield as_named / entry.name
        waiting += reversed(folders)


def why_not_a_post(
    path: Path, settings: SourceSettings, sites: SiteFinder | None = None, top: Path | None = None
) -> str | None:
    """Why reading its site, or else the folder `top`, would leave this Markdown file out."""
    path, sites = path.resolve(), sites or SiteFinder()
    here = Path.cwd() if settings.exclude and is_within(path, Path.cwd()) else path.parent
    base = sites.site(path.parent).root or top or here
    within = [path, *path.parents][: len(path.parts) - len(base.parts)] if settings.exclude else []
    if any(_is_excluded(place, base, settings) for place in within):
        return EXCLUDED
    if top and sites.why_left_out(top, is_folder=True) == NOT_A_POST:  # it was named, and read
        return _why_about_the_folder(path)
    if cause := sites.why_left_out(path.parent, is_folder=True):
        return f"is in a folder that {cause}"
    return sites.why_left_out(path) or _why_about_the_folder(path)


def _is_excluded(path: Path, base: Path, settings: SourceSettings) -> bool:
    """A pattern matches the end of a path. One with a slash in front starts at `base`, or at /."""
    for pattern in settings.exclude:
        glob = pattern.rstrip("/").removeprefix("./")
        glob = f"{Path.home()}{glob[1:]}" if glob.startswith("~/") else glob
        if glob.startswith("/"):
            found = matches(glob, path.as_posix()) or matches(glob[1:], below(path, base))
        else:
            found = matches(f"**/{glob}", path.as_posix())
        if found:
            return True
    return False


def _why_no_content(name: str, beside: set[str]) -> str | None:
    if name in NEVER_CONTENT or (name == "logseq" and {"pages", "journals"} <= beside):
        return "holds a program's files, not documents"
    page = SAVED_PAGE_ASSETS.sub(".html", name)
    return "holds the pictures of a saved page" if page != name and page in beside else None


def _why_no_document(entry: os.DirEntry[str], path: Path, posts_only: bool) -> str | None:
    name = entry.name.lower()
    if not entry.is_file():
        return "is a link to a folder" if entry.is_dir() else "is not an ordinary file"
    if not name.removesuffix(".gz").endswith(KNOWN_SUFFIXES):
        return "is in no format that Graffiti reads"
    dated_page = name.endswith(PAGE_SUFFIXES) and re.match(r"\d{4}-\d\d-\d\d-", name)
    if posts_only and not name.endswith(MARKDOWN_SUFFIXES) and not dated_page:
        return NOT_A_POST
    return _why_about_the_folder(path)


def _why_about_the_folder(path: Path) -> str | None:
    if not ABOUT_THE_FOLDER.fullmatch(path.name):
        return None
    with suppress(BadRecordError):
        if OPENING.match(read_start(path, 100)):
            return None
    return "is about the folder, and has no front matter to make it a post"
