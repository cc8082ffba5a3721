"""Tags that version 0.1.0 read into a file. When they vanish, nobody has taken them off."""

from unicodedata import normalize

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.labels import Reading


def forget_misread_tags(edit: Edit, reading: Reading, document: Document) -> None:
    """At a source's first reading since the upgrade: those whose letters are still there.

    They are in the text, as the colour `#eee` is, or they are a piece of a tag that is new now,
    or the other way round: `web` and `2.0` are read as `web 2.0`, and `'rye'` as `rye`.
    """
    if not reading.labels or reading.version > edit.upgraded_at():
        return
    shown = set(map(fold_tag, document.tags))
    new = [_letters(tag) for tag in shown - {fold_tag(label.tag) for label in reading.labels}]

    def is_misread(tag: str) -> bool:
        old = _letters(tag)
        return f"#{tag}" in document.text or any(old in one or one in old for one in new)

    reading.labels = [
        label
        for label in reading.labels
        if label.state != "given" or fold_tag(label.tag) in shown or not is_misread(label.tag)
    ]


def _letters(tag: str) -> str:
    return normalize("NFD", fold_tag(tag))
