"""Netscape bookmark HTML and Pocket's old export.

Scanned, not parsed into a tree: its unclosed elements nest ever deeper in an HTML parser, and
writing tags back needs each bookmark's place in the text.
"""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.errors import SourceError
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.bookmarks import bookmark, check_folder_depth, split_notes
from graffiti_ray.sources.cleaning import one_line, unescape_entities
from graffiti_ray.sources.files import SourceFile, cut_short
from graffiti_ray.sources.records import Item, date_of, is_private, is_true
from graffiti_ray.sources.tag_cells import separator_hint, spaces_part_tags
from graffiti_ray.text.html_limits import refuse_crowded_tag

MARKUP = re.compile(
    r"<(/?(?:a|h[13]|d[ltd]|li|ul|hr|body|html))(?=[\s>/])"
    r"""((?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>=]++|=)*+)>?""",
    re.I,
)
ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
LINE_BREAK = re.compile(r"<br\s*/?>|</?p>", re.I)
ALWAYS_COMMAS = re.compile(r"time_added=|PERSONAL_TOOLBAR_FOLDER|<H1>Bookmarks Menu|ICON_URI=")
TWO_WORDS = re.compile(r"\S +[^\s\d]")  # but not "web 2.0"
LIST = re.compile(r"\s*<(?:p|dt)[\s>]", re.I)
OPEN_TAG = re.compile(r"<(?:[/!a-z][^<>]*)?\Z", re.I)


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
    guessed = settings.tag_separator == "auto" and not ALWAYS_COMMAS.search(text)
    if guessed and (hint := separator_hint(file.name, separator, _tag_lists(found))):
        file.hint(hint)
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


def tag_separator(text: str, found: list[Anchor], settings: SourceSettings) -> str:
    """One for the whole file: "cast iron" is one tag if any other bookmark has a comma."""
    if settings.tag_separator != "auto":
        return settings.tag_separator
    lists = _tag_lists(found)
    if any("," in tags for tags in lists) or ALWAYS_COMMAS.search(text):
        return ","
    # Only apps write PRIVATE, and those that use spaces give most bookmarks several tags.
    several = sum(bool(TWO_WORDS.search(tags)) for tags in lists)
    is_app = any("private" in anchor.attributes for anchor in found)
    return " " if spaces_part_tags(lists) or (is_app and several * 2 > len(lists)) else ","


def _tag_lists(found: list[Anchor]) -> set[str]:
    return {anchor.attributes.get("tags", "").strip() for anchor in found} - {""}


def anchors(text: str, name: str) -> list[Anchor]:
    """Raises SourceError for a file that is cut short: its last bookmarks may lack tags."""
    found: list[Anchor] = []
    folders: list[list[str]] = [[]]  # the path of each open list
    next_folder, heading, previous = "", "", ""
    current: Anchor | None = None  # the bookmark that a <DD> would describe
    start = counted = 0
    line = 1
    lists: Counter[str] = Counter()  # their start and end tags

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
        if element == "dl" and current and previous != "/a" and not LIST.match(text, match.end()):
            continue  # named in a title or description, which some apps do not escape
        finish_previous(match.start())
        previous, start = element, match.end()
        if element == "a":
            line += text.count("\n", counted, start)
            counted = start
            refuse_crowded_tag(match[2])
            attributes = {
                name.lower(): unescape_entities(double or single or bare)
                for name, double, single, bare in reversed(ATTRIBUTE.findall(match[2]))
                if name.lower() != "icon"
            }
            found.append(current := Anchor(match.span(2), line, attributes, folders[-1], heading))
        elif element == "dl":
            folders.append([*folders[-1], next_folder] if next_folder else folders[-1])
            check_folder_depth(len(folders[-1]), name)
            next_folder = ""
        elif element == "/dl" and len(folders) > 1:
            folders.pop()
        if element not in ("a", "/a", "dd"):
            current = None
            lists[element] += 1
    finish_previous(len(text))
    if previous in ("/body", "/html"):
        return found
    line += text.count("\n", counted)
    where = f"{name}:{line}"
    kind = "dl" if lists["dl"] or lists["dt"] else "ul"  # descriptions may hold a stray <ul>
    ends_in_entry = previous in ("a", "dt", "h3", "li") or OPEN_TAG.search(text, start)
    if ends_in_entry or not (found or lists[kind]):
        raise cut_short(where)
    if lists[kind] > lists[f"/{kind}"]:
        raise SourceError(
            f"{where} seems cut short, since a list is still open; get the whole file, or if it"
            f" is whole, end it with </{kind.upper()}>."
        )
    return found
