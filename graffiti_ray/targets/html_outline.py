"""Where the folders of bookmark HTML and their entries begin and end, for moving entries."""

from collections.abc import Container

from msgspec import Struct

from graffiti_ray.sources.cleaning import one_line, unescape_entities
from graffiti_ray.sources.netscape import MARKUP
from graffiti_ray.targets.bookmark_files import Role
from graffiti_ray.targets.changes import Folder


class Listing(Struct):
    """One <DL>. Each of its entries reaches to the start of the next, indentation included."""

    folder: Folder
    role: Role
    starts: list[int] = []
    end: int = 0

    def span(self, index: int) -> tuple[int, int]:
        is_last = index + 1 == len(self.starts)
        return self.starts[index], self.end if is_last else self.starts[index + 1]


class Outline:
    def __init__(self, text: str, bookmarks: Container[int]) -> None:
        """`bookmarks` are the positions of the bookmarks' attributes."""
        opened = [Listing((), "root", end=len(text))]
        self.listings: dict[Folder, Listing] = {}
        self.entry_at: dict[int, tuple[Listing, int]] = {}  # a bookmark's listing and index
        name, previous, heading = "", "", None
        role: Role = "other"
        for match in MARKUP.finditer(text):
            element, listing = match[1].lower(), opened[-1]
            is_bookmark = element == "a" and match.start(2) in bookmarks
            if heading:
                name = one_line(unescape_entities(text[heading.end() : match.start()]))
                role = _role(heading[2].lower())
            heading = match if element == "h3" else None
            if element in ("dt", "li", "hr") or (is_bookmark and previous not in ("dt", "li")):
                listing.starts.append(_line_start(text, match.start()))
            if is_bookmark:
                self.entry_at[match.start(2)] = listing, len(listing.starts) - 1
            elif element == "dl":
                folder = (*listing.folder, name) if name else listing.folder
                opened.append(Listing(folder, role if name else listing.role, end=len(text)))
                self.listings.setdefault(folder, opened[-1])
                name = ""
            elif element == "/dl" and len(opened) > 1:
                opened.pop().end = _line_start(text, match.start())
            elif element in ("/body", "/html"):
                listing.end = min(listing.end, _line_start(text, match.start()))
            previous = element
        self.listings.setdefault((), opened[0])


def _role(attributes: str) -> Role:
    if "personal_toolbar_folder" in attributes:
        return "toolbar"
    return "root" if "unfiled_bookmarks_folder" in attributes else "other"


def _line_start(text: str, position: int) -> int:
    """Before the spaces that lead up to a position."""
    while position and text[position - 1] in " \t":
        position -= 1
    return position
