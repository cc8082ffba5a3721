"""Netscape bookmark HTML and Pocket's old export.

Scanned, not parsed into a tree: its unclosed elements nest ever deeper in an HTML parser, and
writing tags back needs each bookmark's place in the text.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.errors import SourceError
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.bookmarks import bookmark, split_notes
from graffiti_ray.sources.cleaning import one_line, unescape_entities
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import Item, date_of, is_private, is_true

MAX_FOLDER_DEPTH = 100
MARKUP = re.compile(
    r"<(/?(?:a|h[13]|d[ltd]|li|ul|hr|body|html))(?=[\s>/])"
    r"""((?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>=]++|=)*+)>?""",
    re.I,
)
ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
LINE_BREAK = re.compile(r"<br\s*/?>|</?p>", re.I)
ALWAYS_COMMAS = re.compile(r"time_added=|PERSONAL_TOOLBAR_FOLDER|<H1>Bookmarks Menu|ICON_URI=")


class Anchor(Struct, gc=False):
    span: tuple[int, int]  # of its attributes
    line: int
    attributes: dict[str, str]
    folder: list[str]
    heading: str
    title: str = ""
    description: str = ""


def read(file: SourceFile) -> Iterator[Item]:
    text, settings = file.read_text(), file.options.settings
    found = anchors(text, file.name)
    separator = tag_separator(text, found, settings)
    if separator == " " and settings.tag_separator == "auto":
        file.hint(space_hint(file.name))
    for anchor in found:
        attributes = anchor.attributes
        description, notes = split_notes(anchor.description or attributes.get("description", ""))
        tags = attributes.get("tags", "").split(separator)
        ours = {fold_tag(tag) for tag in attributes.get("graffiti_tags", "").split(",")}
        document = Document(
            url=attributes.get("href"),
            title=anchor.title,
            description=description,
            tags=tags,
            date=date_of(attributes.get("add_date") or attributes.get("time_added"), file),
            private=is_private(attributes.get("private")),
        )
        pocket_list = anchor.heading if "time_added" in attributes else ""
        yield bookmark(
            document,
            f"{file.name}:{anchor.line}",
            settings,
            written=[tag for tag in tags if fold_tag(tag) in ours] if ours != {""} else (),
            notes=notes,
            folder=anchor.folder,
            unread=is_true(attributes.get("toread")) or pocket_list == "Unread",
            archived=is_true(attributes.get("archived")) or pocket_list == "Read Archive",
            starred=is_true(attributes.get("starred")),
            keyword=attributes.get("shortcuturl"),
            shared=attributes.get("private") == "0",
        )


def space_hint(name: str) -> str:
    return (
        f"The tags in {name} have no commas, so spaces were taken to separate them;"
        ' if that is wrong, set tag_separator = "," under [sources].'
    )


def tag_separator(text: str, found: list[Anchor], settings: SourceSettings) -> str:
    """One for the whole file: "cast iron" is one tag if any other bookmark has a comma."""
    if settings.tag_separator != "auto":
        return settings.tag_separator
    values = "".join(anchor.attributes.get("tags", "").strip() for anchor in found)
    return " " if " " in values and "," not in values and not ALWAYS_COMMAS.search(text) else ","


def anchors(text: str, name: str) -> list[Anchor]:
    found: list[Anchor] = []
    folders: list[list[str]] = [[]]  # the path of each open list
    next_folder, heading, previous = "", "", ""
    current: Anchor | None = None  # the bookmark that a <DD> would describe
    start = counted = 0
    line = 1

    def finish_previous(end: int) -> None:
        nonlocal next_folder, heading
        if previous == "a" and current:
            current.title = unescape_entities(text[start:end])
        elif previous == "dd" and current:
            current.description = unescape_entities(LINE_BREAK.sub("\n", text[start:end])).strip()
        elif previous == "h3":
            next_folder = one_line(unescape_entities(text[start:end]))
        elif previous == "h1":
            heading = text[start:end].strip()

    for match in MARKUP.finditer(text):
        element = match[1].lower()
        if previous == "dd" and element in ("a", "/a") and "add_date" not in match[2].lower():
            continue  # a link inside a description
        finish_previous(match.start())
        previous, start = element, match.end()
        if element == "a":
            line += text.count("\n", counted, start)
            counted = start
            attributes = {
                name.lower(): unescape_entities(double or single or bare)
                for name, double, single, bare in reversed(ATTRIBUTE.findall(match[2]))
                if name.lower() != "icon"
            }
            found.append(current := Anchor(match.span(2), line, attributes, folders[-1], heading))
        elif element == "dl":
            folders.append([*folders[-1], next_folder] if next_folder else folders[-1])
            if len(folders[-1]) > MAX_FOLDER_DEPTH:
                raise SourceError(f"{name} has folders nested over {MAX_FOLDER_DEPTH} deep.")
            next_folder = ""
        elif element == "/dl" and len(folders) > 1:
            folders.pop()
        if element not in ("a", "/a", "dd"):
            current = None
    finish_previous(len(text))
    return found
