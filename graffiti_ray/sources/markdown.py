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
from graffiti_ray.sources.front_matter import FrontMatter
from graffiti_ray.sources.headers import parse_head
from graffiti_ray.sources.records import BadRecordError, Item, date_of, is_private, is_true
from graffiti_ray.sources.sites.finder import PLAIN, SiteFinder
from graffiti_ray.sources.sites.site import Site, UnsureError
from graffiti_ray.text.extract import fragment_text

EXTENSIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
TEMPLATE_CODE = re.compile(r"\{\{[<%][^{}]*[>%]\}\}|\{%[^{}]*%\}")
WIKI_LINK = re.compile(r"!?\[\[([^\][]*)\]\]")
ATTACHMENT = re.compile(r"\.(?!md\b)[a-z]\w{1,5}(?:#|$)", re.I)
HEADING = re.compile(r"\s*# +(.+)")
DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)?[-_ ]?(.*)")
PUBLISH_KEYS = ("published", "publish")


def read(file: SourceFile) -> Iterator[Item]:
    if PurePath(file.name).name.startswith("_index."):
        yield Problem(file.name, "is a section page, not a post", harmless=True)
        return
    text = file.read_text("max_document_bytes")
    if not text.strip():
        yield Problem(file.name, "is empty", harmless=True)
        return
    try:
        document = _document(text, file)
    except BadRecordError as error:
        yield Problem(file.name, str(error))
    else:
        yield tidy(document, file.name, file.options.settings)


def _document(text: str, file: SourceFile) -> Document:
    name, field = PurePath(file.name), file.options.tag_field
    path = file.path or Path(name)
    site = (file.sites or SiteFinder()).site(path.parent) if file.path else PLAIN
    matter = parse_head(text, site)
    fields, body = matter.fields, text[matter.body_start :]
    tags = _listed_tags(site, path, matter, field) + site.text_tags(text, matter, field)

    dated = DATED_NAME.match(name.parent.name if name.stem == "index" else name.stem)
    day, slug = dated.groups() if dated and file.suffix else (None, "")
    title = _scalar(fields, "title")
    if not title and (heading := HEADING.match(body)):
        title, body = heading[1].strip("# "), body[heading.end() :]
    html = pyromark.html(_without_templates(body), options=EXTENSIONS)
    if len(html) > 2 * file.options.settings.max_document_bytes:
        raise BadRecordError("is nested too deep")

    draft, private = _is_draft(site, path, matter), is_private(fields.get("private"))
    extras: dict[str, Any] = {"draft": True} if draft and not private else {}
    if not field:
        with suppress(BadRecordError):
            if categories := site.own_tags(matter, "categories"):
                extras["categories"] = categories
    return Document(
        url=_url(fields),
        title=one_line(title or (slug if site.titles_are_file_names else "")),
        description=_scalar(fields, "description", "summary", "excerpt"),
        page=fragment_text(html),
        tags=tags,
        date=date_of(_scalar(fields, "date", "pubdate", "publishdate", "created") or day, file),
        path=file.document_path,
        private=private or draft,
        extras=extras,
    )


def _listed_tags(site: Site, path: Path, matter: FrontMatter, field: str | None) -> list[str]:
    try:
        return site.listed_tags(path, matter, field)
    except UnsureError:
        return []


def _is_draft(site: Site, path: Path, matter: FrontMatter) -> bool:
    def value(name: str) -> Any:
        with suppress(BadRecordError):
            return (
                matter.fields[name] if name in matter.fields else site.inherited(path, matter, name)
            )

    unpublished = any(str(value(key)).lower() in ("false", "no", "off") for key in PUBLISH_KEYS)
    return unpublished or is_true(value("draft")) or "_drafts" in path.parts


def _without_templates(body: str) -> str:
    body = WIKI_LINK.sub(_link_text, TEMPLATE_CODE.sub("", body))
    return SURROGATE.sub("\ufffd", body)


def _link_text(link: re.Match[str]) -> str:
    """[[Notes/Rye#Proving|the wait]] reads "the wait (Rye Proving)": both tell its subject."""
    target, _, shown = link[1].replace("\\|", "|").partition("|")
    if link[0].startswith("!") and ATTACHMENT.search(target):
        return ""
    note, _, heading = target.partition("#")
    subject = one_line(f"{note.rpartition('/')[2]} {'' if heading[:1] == '^' else heading}")
    if subject.casefold() in shown.casefold():
        return shown
    return f"{shown} ({subject})" if shown else subject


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
