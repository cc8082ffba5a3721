"""Telling the user when the sentence encoder would be worth turning on."""

from itertools import islice

from graffiti_ray.store.layout import Store

_HINT_SAMPLE = 100  # documents
_FEW_USES = 250  # of all tags together
_SHORT_TEXT = 80  # characters
_ENGLISH = {"the", "and", "of", "to", "for", "with", "how", "is", "on", "you"}
_ENGLISH_SHARE = 0.05  # of all words


def meaning_hint(store: Store) -> str | None:
    """Where it would help most: English documents with few tags, or with titles alone."""
    with store.documents.reading() as view:
        if view.encoder_id():
            return None
        documents = [view.document(record) for record in islice(view.records(), _HINT_SAMPLE)]
        declared, uses = view.book().declared, sum(map(sum, view.tag_uses().values()))
    words = " ".join(f"{each.title} {each.text[:300]}" for each in documents).lower().split()
    is_english = sum(map(_ENGLISH.__contains__, words)) >= _ENGLISH_SHARE * len(words)
    if not (words and is_english and (uses or declared)):
        return None
    if 2 * sum(len(document.text) < _SHORT_TEXT for document in documents) > len(documents):
        cause = "little more than titles"
    elif uses < _FEW_USES:
        cause = "few tagged documents"
    else:
        return None
    return (
        f"With {cause}, `graffiti train --meaning` gives better tags; it needs the extra `meaning`"
        " and a 23 MB download."
    )
