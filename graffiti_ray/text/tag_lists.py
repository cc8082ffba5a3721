"""Remove a page's own list of tags, from which a model would only learn to copy."""

import re

from resiliparse.parse.html import ElementNode, Node

# Lists and links at once, since each walk over a page costs as much as judging all that it finds.
_CANDIDATES = (
    ":is([class*=tag i], [class*=categories], .cat-links, .post-labels, .wp-block-post-terms,"
    '#tags, a:is([rel~=tag], .p-category, [href*="/tag"], [href*="tag="], [href*="/categor"],'
    '[href*="/topic"], [href*="/label/"]))'
)
_LIST_NAME = re.compile(
    r"(?:(?:post|entry|article)[-_]*)?(?:tags?|tags?[-_]*(?:list|links|cloud)|categories|labels)"
    r"|cat-links|wp-block-post-terms"
)
_LIKE_LIST_NAME = re.compile(r"(?:^|[-_])(?:(?:hash)?tags|(?:hash)?tag[-_]*(?:list|bar))(?:$|[-_])")
_TAG_URL = re.compile(r"/(?:tags?|tagged|category|categories|topics?|search/label)/|[?&]tag=")
_LONGEST_LIST = 1000  # characters; more is a layout's wrapper that happens to have the class
_LONGEST_TAG = 60
_PROSE = re.compile(r"\w\W+\w+\W+\w|[\u3040-\u9fff]{5}")  # three words
_TAG_LINE = re.compile(
    r"(?:tags?|tagged(?: with| as| in)?|filed under|posted in|labels|categories|schlagwörter"
    r"|étiquettes|etiquetas|avainsanat|метки|теги|标签|標籤|タグ|태그) ?[:：]",
    re.IGNORECASE,
)
_HASHTAG = re.compile(r"[#＃](?![\d_]+\W?$)\w[^\s#()\[\]{};=<>]*(?:#\w+)*")
_NO_WORD = re.compile(r"https?://\S+|\W+")  # a link or an emoji may follow the hashtags


def select(root: ElementNode, selectors: str) -> list[ElementNode]:
    # Iterating over the result itself, without values(), takes quadratic time.
    return root.query_selector_all(selectors).values()


def drop_tag_markup(body: ElementNode) -> None:
    candidates = select(body, _CANDIDATES)
    for element in candidates:
        if _is_list(element):
            _detach(element)
    # Decide first: taking out one link changes the neighbours of the next.
    for link in list(filter(_is_tag_link, candidates)):
        text = (link.text or "").strip()
        # A hashtag can be a word of a sentence; drop_tag_lines takes the trailing ones.
        if len(text) <= _LONGEST_TAG and not (text.startswith("#") and _near_words(link)):
            _detach(link)


def drop_tag_lines(lines: list[str]) -> list[str]:
    """Without "Tags: a, b" at either end, lines of hashtags, and those that close the text."""
    kept = ["" if _is_hashtag_line(line) else line for line in lines]
    filled = [number for number, line in enumerate(kept) if line]
    for number in filled[:3] + filled[-5:]:
        if len(lines[number]) <= 300 and _TAG_LINE.match(lines[number]):
            kept[number] = ""
    for number in reversed(filled):
        words, ending = kept[number].split(), []
        while words and (_HASHTAG.fullmatch(words[-1]) or _NO_WORD.fullmatch(words[-1])):
            if not _HASHTAG.fullmatch(word := words.pop()):
                ending.append(word)
        kept[number] = " ".join(words + ending[::-1])
        if words:
            break
    return kept


def _is_hashtag_line(line: str) -> bool:
    return line[:1] in "#＃" and " " in line and all(map(_HASHTAG.fullmatch, line.split()))


def _is_list(element: ElementNode) -> bool:
    names = f"{element.getattr('class') or ''} {element.getattr('id') or ''}".lower().split()
    certain = any(map(_LIST_NAME.fullmatch, names))
    if not (certain or any(map(_LIKE_LIST_NAME.search, names))) or _in_code(element):
        return False
    text = "".join((element.text or "").split())
    if len(text) > _LONGEST_LIST or (text.startswith("#") and _near_words(element)):
        return False
    # The post itself can have the class "has-tags", or "tag-cloud" if its tag is "cloud".
    may_be_post = element.tag not in ("ul", "ol") and any(name[:4] == "tag-" for name in names)
    return (certain and not may_be_post) or 2 * sum(
        len(link.text or "") for link in select(element, "a")
    ) > len(text)


def _is_tag_link(element: ElementNode) -> bool:
    if element.tag != "a":
        return False
    if "tag" in (element.getattr("rel") or "").lower().split():
        return True
    if "p-category" in (element.getattr("class") or "").split():
        return True
    return bool(_TAG_URL.search(element.getattr("href") or "")) and not _in_sentence(element)


def _neighbours(link: Node) -> list[str]:
    return [node.text or "" for node in (link.prev, link.next) if node and node.tag == "#text"]


def _in_sentence(link: Node) -> bool:
    return any(_PROSE.search(text[:200]) for text in _neighbours(link))


def _near_words(link: Node) -> bool:
    return any(character.isalpha() for text in _neighbours(link) for character in text)


def _in_code(element: Node) -> bool:
    """Highlighters mark the tags of markup as such."""
    parent = element.parent
    while parent is not None and parent.tag == "span":
        parent = parent.parent
    return parent is not None and parent.tag in ("code", "pre")


def _detach(node: Node) -> None:
    if node.parent is not None:
        node.parent.remove_child(node)
