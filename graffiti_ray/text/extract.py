"""From HTML to the article's text, without what would give its tags away."""

import re
from typing import NamedTuple

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree
from w3lib.encoding import html_to_unicode

from graffiti_ray.text.html_limits import affordable_html
from graffiti_ray.text.tag_lists import drop_tag_lines, drop_tag_markup

# Finding the main content takes time quadratic in the depth; real pages stay under 60.
_TOO_DEEP = " > ".join(["*"] * 200)
_NEVER_TEXT = "script, style, template, svg, noscript, select, datalist"
_FURNITURE = (
    "nav, dialog, [role=navigation], [role=dialog], [role=alertdialog], [aria-modal=true],"
    "#onetrust-consent-sdk, #CybotCookiebotDialog, #cookie-law-info-bar, #cookie-notice,"
    "#cookie-banner, #cookie-consent, .cookie-banner, div.cookie-consent, div.cookie-notice,"
    ".cc-window, .sharedaddy, .jp-relatedposts, .related-posts, figcaption"
)
_BLANK_LINES = re.compile(r"\n{3,}")


class Page(NamedTuple):
    title: str
    text: str


def decode(body: bytes, content_type: str | None) -> str:
    """The text of a response, as a browser would show it."""
    return html_to_unicode(content_type, body)[1]


def parse_html(html: bytes | str, content_type: str | None = None) -> HTMLTree:
    """Raises HtmlTooComplexError, and so does all that builds on it."""
    if isinstance(html, bytes):
        text = decode(html, content_type)
    else:
        text = html.encode(errors="replace").decode()  # JSON can hold lone surrogates
    return HTMLTree.parse(affordable_html(text))


def extract_page(html: bytes | str, content_type: str | None = None) -> Page:
    """The title and article of a whole page."""
    tree = parse_html(html, content_type)
    title = _meta(tree, "og:title") or " ".join((tree.title or "").split())
    text = _text(tree, main_content=True)
    # A page that scripts fill in still describes itself.
    return Page(title, text or _meta(tree, "og:description") or _meta(tree, "description"))


def fragment_text(html: str) -> str:
    """All the text of an HTML fragment, with a blank line between paragraphs."""
    return _text(parse_html(html), main_content=False)


def tidy(text: str) -> str:
    """Plain text with single spaces, and without its tag lines and trailing hashtags."""
    lines = drop_tag_lines([" ".join(line.split()) for line in text.splitlines()])
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()


def _text(tree: HTMLTree, main_content: bool) -> str:
    if tree.body is None:
        return ""
    if tree.body.query_selector(_TOO_DEEP) is not None:
        return tidy(tree.body.text or "")
    drop_tag_markup(tree.body)
    return tidy(
        extract_plain_text(
            tree,
            main_content=main_content,
            list_bullets=False,
            alt_texts=False,
            comments=False,
            post_meta=False,
            skip_elements=[f"{_NEVER_TEXT}, {_FURNITURE}" if main_content else _NEVER_TEXT],
        )
    )


def _meta(tree: HTMLTree, name: str) -> str:
    if tree.head is None:
        return ""
    element = tree.head.query_selector(f'meta[property="{name}"], meta[name="{name}"]')
    return "" if element is None else " ".join((element.getattr("content") or "").split())
