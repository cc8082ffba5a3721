"""WordPress's export, WXR."""

import re
from collections.abc import Iterator
from typing import Any

from graffiti_ray.document import Document, Problem
from graffiti_ray.sources.cleaning import one_line, tidy, unescape_entities
from graffiti_ray.sources.dates import date_or_none
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import RECORD_ERRORS, Item
from graffiti_ray.sources.xml_events import elements
from graffiti_ray.text.extract import fragment_text

NOT_WRITING = re.compile(
    r"attachment|nav_menu_item|revision|custom_css|customize_changeset|oembed_cache|user_request"
    r"|feedback|wp_.*|wpcf7.*|acf-.*|elementor_.*|shop_.*"
)
TAXONOMIES = {"tags": "post_tag", "tag": "post_tag", "categories": "category"}
SHORTCODE = re.compile(r"\[/?(?:caption|gallery|embed|audio|video|(?:vc|et)_\w+)\b[^\][]*\]")


def read(file: SourceFile) -> Iterator[Item]:
    field = file.options.tag_field or "tags"
    taxonomy = TAXONOMIES.get(field, field)
    with file.open_text() as text:
        for item in elements(text, file.name, "item"):
            where = f"{file.name}:{item.sourceline}"
            try:
                yield _post(item, where, taxonomy, file)
            except RECORD_ERRORS as error:
                yield Problem(where, str(error))


def _post(item: Any, where: str, taxonomy: str, file: SourceFile) -> Document | Problem:
    fields: dict[str, str] = {}
    terms: dict[str, list[str]] = {}
    for child in item.iterchildren("{*}*"):
        namespace, _, name = child.tag.rpartition("}")
        if name == "category":
            domain = child.get("domain", "category")
            terms.setdefault(TAXONOMIES.get(domain, domain), []).append(
                unescape_entities(child.text or "")
            )
        else:
            fields["excerpt" if "/excerpt" in namespace else name] = (child.text or "").strip()
    status = fields.get("status", "publish")
    if NOT_WRITING.fullmatch(fields.get("post_type", "")) or status in ("trash", "auto-draft"):
        return Problem(where, "is not a post or a page", harmless=True)
    categories = [] if taxonomy == "category" else list(dict.fromkeys(terms.get("category", [])))
    document = Document(
        url=fields.get("link") or fields.get("guid"),
        title=one_line(unescape_entities(fields.get("title", ""))),
        description=_text(fields.get("excerpt", "")),
        page=_text(fields.get("encoded", "")),
        tags=terms.get(taxonomy, []),
        date=date_or_none(fields.get("post_date_gmt")) or date_or_none(fields.get("post_date")),
        private=status != "publish" or bool(fields.get("post_password")),
        extras={"categories": categories} if categories else {},
    )
    return tidy(document, where, file.options.settings)


def _text(html: str) -> str:
    """WordPress keeps paragraphs as blank lines."""
    return fragment_text(SHORTCODE.sub("", html).replace("\n\n", "\n<p>")) if html else ""
