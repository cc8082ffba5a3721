"""Annif's clients know a tag by its URI, so every tag needs one that never changes."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.identity import digest
from graffiti_ray.models.suggestion import Suggestion
from graffiti_ray.operations.feedback import Feedback, record_feedback
from graffiti_ray.sources.cleaning import one_line
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.layout import Store
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.view import View

OWN_PREFIX = "urn:graffiti:tag:"
URI = re.compile(r"(https?://|urn:)\S+")

Subjects = list[tuple[str, str]]  # each a URI and its label, which may be empty


def uri_of(view: View, suggestion: Suggestion) -> str:
    tag = suggestion.tag
    if uri := suggestion.uri or view.value(_name("uri of", fold_tag(tag)), str, None):
        return uri
    # Folded, because the commonest spelling can change.
    return tag if URI.fullmatch(tag) else OWN_PREFIX + quote(fold_tag(tag), safe="")


def accept_subjects(
    store: Store, labelled: Iterable[tuple[Document, Subjects]], spellings: dict[str, str]
) -> None:
    """All of it is stored, or none. `spellings` has the known tags by folded form."""
    with store.documents.editing() as edit:
        book = edit.book()
        for document, subjects in labelled:
            tags = [_tag_of(edit, book, uri, one_line(name), spellings) for uri, name in subjects]
            record_feedback(edit, book, Feedback(document, tags), store.settings.sources)


def _tag_of(edit: Edit, book: TagBook, uri: str, label: str, spellings: dict[str, str]) -> str:
    """Remembers a client's own URI, to give it back."""
    if uri.startswith(OWN_PREFIX):
        folded = unquote(uri.removeprefix(OWN_PREFIX))
        return spellings.get(folded) or (label if fold_tag(label) == folded else folded)
    if book.concepts:
        return uri
    if tag := edit.value(_name("tag of", uri), str, None):
        return tag
    taken = edit.value(_name("uri of", fold_tag(label)), str, None)
    tag = label if label and not taken and fold_tag(uri) not in spellings else uri
    edit.set_value(_name("tag of", uri), tag)
    edit.set_value(_name("uri of", fold_tag(tag)), uri)
    return tag


def _name(kind: str, text: str) -> str:
    return f"{kind} {digest(text).hex()}"
