"""A Markdown post or note is one document."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

import pyromark

from graffiti_ray.document import Document, Problem
from graffiti_ray.identity import is_web_url
from graffiti_ray.sources.cleaning import SURROGATE, one_line, tidy
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.front_matter import FrontMatter, parse_front_matter
from graffiti_ray.sources.records import BadRecordError, Item, date_of, is_private, is_true
from graffiti_ray.text.extract import fragment_text

EXTENSIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
TEMPLATE_CODE = re.compile(r"\{\{[<%][^{}]*[>%]\}\}|\{%[^{}]*%\}")
WIKI_LINK = re.compile(r"!?\[\[(?:[^\][|]*\|)?([^\][|]*)\]\]")
HEADING = re.compile(r"\s*# +(.+)")
CODE = re.compile(r"<code[ >].*?(?:</code>|\Z)", re.S)
INLINE_TAG = re.compile(r"(?<![^\s>])#(?=\d*[^\W\d])([\w/-]+)")
DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)?[-_ ]?(.*)")
PUBLISH_KEYS = ("published", "publish")
# Pelican's and Hugo's JSON front matter, which a block of YAML above it would break.
OTHER_FRONT_MATTER = re.compile(r'\ufeff?(?:Title:.*\n(?:\w+:.*\n)*?(?:Date|Tags):|\{\s*"\w+":)')


def read(file: SourceFile) -> Iterator[Item]:
    if PurePath(file.name).name.startswith("_index."):
        yield Problem(file.name, "is a section page, not a post", harmless=True)
        return
    text = file.read_text("max_document_bytes")
    if not text.strip():
        yield Problem(file.name, "is empty", harmless=True)
        return
    try:
        if OTHER_FRONT_MATTER.match(text):
            raise BadRecordError("has front matter that is not between --- or +++ lines")
        matter = parse_front_matter(text)
        document = _document(text[matter.body_start :], matter, file)
    except BadRecordError as error:
        yield Problem(file.name, str(error))
    else:
        yield tidy(document, file.name, file.options.settings)


def in_vault(path: Path | None) -> bool:
    return path is not None and any((folder / ".obsidian").is_dir() for folder in path.parents)


def _document(body: str, matter: FrontMatter, file: SourceFile) -> Document:
    fields, field = matter.fields, file.options.tag_field
    name = PurePath(file.name)
    dated = DATED_NAME.match(name.parent.name if name.stem == "index" else name.stem)
    day, slug = dated.groups() if dated and file.suffix else (None, "")
    title = _scalar(fields, "title")
    if not title and (heading := HEADING.match(body)):
        title, body = heading[1].strip("# "), body[heading.end() :]
    html = pyromark.html(_without_templates(body), options=EXTENSIONS)
    if len(html) > 2 * file.options.settings.max_document_bytes:
        raise BadRecordError("is nested too deep")
    tags = matter.tags(field)
    if in_vault(file.path):
        title = title or slug  # a note is named by its file
        tags += [] if field else INLINE_TAG.findall(CODE.sub("", html))
    draft = (
        is_true(fields.get("draft"))
        or "_drafts" in (file.path or name).parts
        or any(str(fields.get(key)).lower() in ("false", "no", "off") for key in PUBLISH_KEYS)
    )
    private = is_private(fields.get("private"))
    extras: dict[str, Any] = {"draft": True} if draft and not private else {}
    if not field:
        with suppress(BadRecordError):
            if categories := matter.tags("categories"):
                extras["categories"] = categories
    return Document(
        url=_url(fields),
        title=one_line(title),
        description=_scalar(fields, "description", "summary", "excerpt"),
        page=fragment_text(html),
        tags=tags,
        date=date_of(_scalar(fields, "date", "pubdate", "publishdate", "created") or day, file),
        path=file.document_path,
        private=private or draft,
        extras=extras,
    )


def _without_templates(body: str) -> str:
    body = WIKI_LINK.sub(r"\1", TEMPLATE_CODE.sub("", body))
    return SURROGATE.sub("\ufffd", body)


def _scalar(fields: dict[str, Any], *keys: str) -> str:
    values = (fields.get(key) for key in keys)
    return next((str(v).strip() for v in values if v and not isinstance(v, list | dict)), "")


def _url(fields: dict[str, Any]) -> str | None:
    for key in ("url", "permalink", "canonical_url", "canonicalurl"):
        url = _scalar(fields, key)
        # A pattern such as /:year/:title is the same in every post.
        if is_web_url(url) or re.fullmatch(r"/[^:{\s]+", url):
            return url
    return None
