"""What a person decided about a document's tags."""

from collections.abc import Iterable
from typing import Literal

from graffiti_ray.document import fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.labels import REVIEW, set_label
from graffiti_ray.store.records import Record


def review(
    edit: Edit, record: Record, tags: Iterable[str], state: Literal["accepted", "rejected"] | None
) -> None:
    """Accept or reject tags for a document; None takes an earlier decision back."""
    book, version = edit.book(), edit.next_version()
    for tag in tags:
        if not fold_tag(tag):
            raise UsageError("A tag cannot be empty.")
        shown = book.shown(tag.strip())
        # The decision also holds for the document's tags that were merged into this one.
        names = {fold_tag(shown): book.uris.get(shown, shown)} | {
            folded: label.tag
            for folded, label in record.labels().items()
            if fold_tag(book.shown(label.tag)) == fold_tag(shown)
        }
        for name in names.values():
            set_label(record.readings, REVIEW, name, state, version)
    edit.save(record)
