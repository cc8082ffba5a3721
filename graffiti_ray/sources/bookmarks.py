"""What the readers of bookmarks share."""

import re
from collections.abc import Iterable

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.identity import is_web_url
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.cleaning import distinct_tags, one_line, tidy
from graffiti_ray.sources.records import NOT_A_PAGE_CAUSE

MAX_FOLDER_DEPTH = 100
SHAARLI_NOTE = re.compile(r"\?[\w@-]{6}$|/shaare/[\w@-]+$")
BARE_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:[/?#]\S*)?", re.I)
LINKDING_ARCHIVED = "linkding:bookmarks.archived"  # the tag by which its files say so
LINKDING_NOTES = re.compile(r"\[linkding-notes\](.*)\[/linkding-notes\]\s*\Z", re.S)


def bookmark(
    document: Document,
    where: str,
    settings: SourceSettings,
    *,
    written: Iterable[str] = (),
    **extras: object,
) -> Document | Problem:
    """Finish a bookmark.

    The extras that exports know are `notes`, `folder` (names, outermost first), `unread`,
    `archived`, `starred` and `shared` (the source said that it is public).
    `written` are those of its tags that a Graffiti export marked as its own.
    """
    url = document.url = web_address(document.url or "")
    if url and not document.page and not (is_web_url(url) or SHAARLI_NOTE.match(url)):
        return Problem(where, NOT_A_PAGE_CAUSE, harmless=True)
    if not (url or document.page):
        return Problem(where, "has no URL")
    document.title = "" if document.title.strip() == url else one_line(document.title)
    if LINKDING_ARCHIVED in document.tags:
        document.tags.remove(LINKDING_ARCHIVED)
        extras["archived"] = True
    document.extras = {name: value for name, value in extras.items() if value}
    document.description = document.description.strip() or document.extras.get("notes", "")
    document.states = dict.fromkeys(distinct_tags(written), "written")
    return tidy(document, where, settings)


def check_folder_depth(depth: int, name: str) -> None:
    if depth > MAX_FOLDER_DEPTH:
        raise SourceError(f"{name} has folders nested over {MAX_FOLDER_DEPTH} deep.")


def web_address(typed: str) -> str:
    typed = typed.strip()
    return (
        f"https://{typed}" if typed[:4].lower() == "www." and BARE_HOST.fullmatch(typed) else typed
    )


def split_notes(text: str) -> tuple[str, str]:
    """The description and the notes, where a format has one field for both."""
    start = text.find("[linkding-notes]")
    match = LINKDING_NOTES.match(text, start) if start >= 0 else None
    return (text[:start], match[1]) if match else (text, "")
