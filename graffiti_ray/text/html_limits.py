"""Refuse markup on which an HTML parser takes quadratic time. A parse cannot be stopped."""

import re
from collections import Counter
from operator import itemgetter

from graffiti_ray.errors import SourceError

MAX_ATTRIBUTES = 1000  # of one tag
MAX_NAMES = 10_000  # different ones, of elements or of attributes
MAX_DEPTH = 2000
# The parser repeats each unclosed <b> or <font> in every paragraph that follows.
MAX_REPEATS = 2_000_000
HARMLESS_UNCLOSED = 10

_NO_MARKUP = (
    r"!(?=--)(?:[^-]++|-(?!-!?>))*+"
    r"|(?i:script(?=[\s>])(?:[^<]++|<(?!/script))*+|style(?=[\s>])(?:[^<]++|<(?!/style))*+)"
)
_AFTER_NAME = r"""((?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+)"""
_TAG = re.compile(rf"<(?:{_NO_MARKUP}|(/?[A-Za-z][^\s/>]*+){_AFTER_NAME})")
# Quicker, without names and plain end tags.
_ATTRIBUTE_LIST = re.compile(
    rf"<(?!/[A-Za-z]\w*+>)(?:{_NO_MARKUP}|/?[A-Za-z][^\s/>]*+{_AFTER_NAME})"
)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")
# Parsing a menu takes time quadratic in its options, and they are no text anyway.
_OPTION = re.compile(r"<(?i:option)(?=[\s>])")
_NEVER_NESTS = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"),
    *("source", "track", "wbr", "html", "head", "body", "a", "option", "optgroup", "rp", "rt"),
}
_ITEMS = {"p", "li", "dd", "dt", "tr", "td", "th"}  # each ends where the next begins
_CELL_ENDS = {"/td", "/th", "/tr", "/table"}  # which end all formatting
_FORMATTING = {
    *("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
}
_INLINE = {*_FORMATTING, "span"}


class HtmlTooComplexError(SourceError):
    """Its message completes a sentence about the file or page: "has HTML that…"."""


def affordable_html(html: str) -> str:
    """What a parser may be given. Counts show most pages harmless, with no walk over their tags."""
    if len(html) <= 2 * MAX_ATTRIBUTES:
        return html
    if html.count("<") <= 2 * MAX_DEPTH:
        lists = _ATTRIBUTE_LIST.findall(html)
        if len(lists) <= MAX_DEPTH:
            _check_names(set(), lists)
            return html
    tags = _TAG.findall(html)
    counts: Counter[str] = Counter()
    for name, count in Counter(map(itemgetter(0), tags)).items():
        counts[name.lower()] += count
    _check_names({name.lstrip("/") for name in counts}, list(map(itemgetter(1), tags)))
    if sum(counts[name] for name in counts.keys() - _NEVER_NESTS if name[:1].isalpha()) > MAX_DEPTH:
        _check_depth(_in_lower_case(tags))
    most_unclosed = max(HARMLESS_UNCLOSED, MAX_REPEATS // (len(tags) + 1))
    if sum(counts[name] for name in _FORMATTING) > most_unclosed:
        _check_formatting(_in_lower_case(tags), most_unclosed)
    return _OPTION.sub("<wbr", html) if counts["option"] else html


def refuse_crowded_tag(attributes: str) -> None:
    """`attributes` is all of a tag after its name."""
    is_long = len(attributes) > 2 * MAX_ATTRIBUTES and _most_attributes(attributes) > MAX_ATTRIBUTES
    if is_long and len(_ATTRIBUTE.findall(attributes)) > MAX_ATTRIBUTES:
        raise HtmlTooComplexError(f"has a tag with over {MAX_ATTRIBUTES:,} attributes")


def _check_names(names: set[str], lists: list[str]) -> None:
    """Those of elements, and those in these lists of attributes."""
    for attributes in [long for long in lists if len(long) > 2 * MAX_ATTRIBUTES]:
        refuse_crowded_tag(attributes)
    if _most_attributes("".join(lists)) > MAX_NAMES:
        names.update(_ATTRIBUTE.findall(" ".join(set(lists))))
    if len(names) > MAX_NAMES:
        raise HtmlTooComplexError(f"has HTML with over {MAX_NAMES:,} names of tags and attributes")


def _most_attributes(text: str) -> int:
    """An upper bound, by the characters that can part two of them."""
    encoded = text.encode(errors="replace")
    return len(encoded) - len(encoded.translate(None, b" \t\n\r\f/\"'"))


def _in_lower_case(tags: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name.lower(), attributes) for name, attributes in tags if name]


def _check_depth(tags: list[tuple[str, str]]) -> None:
    """Follows the parser's stack of open elements, roughly."""
    stack: list[str] = []
    is_open: Counter[str] = Counter()
    item_at = MAX_DEPTH  # the depth at which the open paragraph, cell or list item began
    for name, attributes in tags:
        element = name.removeprefix("/")
        if element in _ITEMS:
            while len(stack) > item_at and stack[-1] in _INLINE:
                is_open[stack.pop()] -= 1
            item_at = len(stack) if element == name else MAX_DEPTH
        elif element != name:
            still_open = is_open[element] - 1
            while is_open[element] > max(still_open, 0):
                is_open[stack.pop()] -= 1
        elif name not in _NEVER_NESTS and not (is_open["svg"] and attributes.endswith("/")):
            stack.append(name)
            is_open[name] += 1
            if len(stack) > MAX_DEPTH:
                raise HtmlTooComplexError(f"has HTML nested over {MAX_DEPTH:,} levels deep")


def _check_formatting(tags: list[tuple[str, str]], most: int) -> None:
    unclosed: dict[tuple[str, str], None] = {}  # in order; the parser too drops those that repeat
    for name, attributes in tags:
        if name in _FORMATTING:
            unclosed[name, attributes] = None
            if len(unclosed) > most:
                raise HtmlTooComplexError("has HTML with too many unclosed formatting tags")
        elif unclosed and name in _CELL_ENDS:
            unclosed.clear()
        elif unclosed and name[0] == "/" and name[1:] in _FORMATTING:
            last = next((tag for tag in reversed(unclosed) if tag[0] == name[1:]), ("", ""))
            unclosed.pop(last, None)
