"""Remove a page's own list of tags, from which a model would only learn to copy."""

import re

from resiliparse.parse.html import ElementNode, Node

_LIST_CLASSES = (
    "tags post-tags entry-tags article-tags post__tags post-taglist tag-list taglist tags-list "
    "tag-links tags-links cat-links tagcloud tag-cloud post-categories entry-categories "
    "post-labels hashtag-bar wp-block-post-terms"
)
_LISTS = ", ".join(["#tags", *(f".{name}" for name in _LIST_CLASSES.split())])
_DECLARED_LINKS = "a[rel~=tag], a.tag, a.post-tag, a.p-category"
_TAG_PATHS = ("/tag/", "/tags/", "/tagged/", "/category/", "/categories/", "/topic/", "/topics/")
_LIKELY_LINKS = ", ".join(
    f'a[href*="{part}"]' for part in (*_TAG_PATHS, "/search/label/", "?tag=", "&tag=")
)
_LONGEST_LIST = 1000  # characters; more is a layout's wrapper that happens to have the class
_LONGEST_TAG = 60
_PROSE = re.compile(r"\w\W+\w+\W+\w|[\u3040-\u9fff]{5}")  # three words
_TAG_LINE = re.compile(
    r"(?:tags?|tagged(?: with| as| in)?|filed under|posted in|labels|categories|schlagwörter"
    r"|étiquettes|etiquetas|avainsanat|метки|теги|标签|標籤|タグ|태그) ?[:：]",
    re.IGNORECASE,
)
_HASHTAG = re.compile(r"[#＃](?![\d_]+\W?$)\w[^\s#()\[\]{};=<>]*(?:#\w+)*")


def select(root: ElementNode, selectors: str) -> list[ElementNode]:
    # Iterating over the result itself, without values(), takes quadratic time.
    return root.query_selector_all(selectors).values()


def drop_tag_markup(body: ElementNode) -> None:
    for element in select(body, _LISTS):
        if len(element.text or "") <= _LONGEST_LIST and not _in_code(element):
            _detach(element)
    # Decide first: taking out one link changes the neighbours of the next.
    links = [link for link in select(body, _LIKELY_LINKS) if not _in_sentence(link)]
    for link in [*links, *select(body, _DECLARED_LINKS)]:
        text = (link.text or "").strip()
        # A hashtag can be a word of a sentence; drop_tag_lines takes the trailing ones.
        if len(text) <= _LONGEST_TAG and not (text.startswith("#") and _near_words(link)):
            _detach(link)


def drop_tag_lines(lines: list[str]) -> list[str]:
    """Without "Tags: a, b" at either end of the text, and without the hashtags that close it."""
    filled = [number for number, line in enumerate(lines) if line]
    kept = list(lines)
    for number in filled[:3] + filled[-5:]:
        if len(lines[number]) <= 300 and _TAG_LINE.match(lines[number]):
            kept[number] = ""
    while kept:
        words = kept.pop().split()
        while words and _HASHTAG.fullmatch(words[-1]):
            words.pop()
        if words:
            return [*kept, " ".join(words)]
    return kept


def _neighbours(link: Node) -> list[str]:
    return [node.text or "" for node in (link.prev, link.next) if node and node.tag == "#text"]


def _in_sentence(link: Node) -> bool:
    return any(_PROSE.search(text[:200]) for text in _neighbours(link))


def _near_words(link: Node) -> bool:
    return any(character.isalpha() for text in _neighbours(link) for character in text)


def _in_code(element: Node) -> bool:
    return element.parent is not None and element.parent.tag in ("code", "pre")


def _detach(node: Node) -> None:
    if node.parent is not None:
        node.parent.remove_child(node)
