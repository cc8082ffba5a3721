"""Turning the sentence encoder on and off for a store."""

import shutil
from contextlib import suppress
from itertools import islice

from graffiti_ray.errors import StoreError
from graffiti_ray.files import write_atomically
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.store.layout import Store
from graffiti_ray.store.view import ENCODER

_HINT_SAMPLE = 100  # documents
_FEW_USES = 250  # of all tags together
_SHORT_TEXT = 80  # characters
_ENGLISH = {"the", "and", "of", "to", "for", "with", "how", "is", "on", "you"}
_ENGLISH_SHARE = 0.05  # of all words


def choose_meaning(
    store: Store, wanted: bool | None, progress: Progress = silent, notify: Notify = silent
) -> None:
    """Call it before training. None keeps the last choice, and follows a change of the setting."""
    with store.documents.reading() as view:
        chosen = view.encoder_id()
    if wanted or (chosen and wanted is None):
        _turn_on(store, chosen, progress, notify)
    elif chosen:
        _turn_off(store)


def _turn_on(store: Store, chosen: str, progress: Progress, notify: Notify) -> None:
    from graffiti_ray.models import storage
    from graffiti_ray.models.meaning.download import DEFAULT_ENCODER, load_encoder
    from graffiti_ray.models.meaning.encoder import require_extra
    from graffiti_ray.models.meaning.index import MOST_DOCUMENTS
    from graffiti_ray.store.vectors import encoder_path, store_encoder

    require_extra()
    source, held = store.settings.models.encoder or DEFAULT_ENCODER, None
    with suppress(StoreError):
        held = store_encoder(store)
    if held is None or (held.source, held.id) != (source, chosen):
        files = load_encoder(source, store.path, progress)
        write_atomically(encoder_path(store), storage.pack(files))
        _remember(store, files.id)
    if store.documents.environment.count("records") > MOST_DOCUMENTS:
        notify(f"Meaning learns from the newest {MOST_DOCUMENTS:,} documents, tagged ones first.")


def _turn_off(store: Store) -> None:
    from graffiti_ray.store.vectors import encoder_path, vectors_path

    _remember(store, "")
    encoder_path(store).unlink(missing_ok=True)
    shutil.rmtree(vectors_path(store), ignore_errors=True)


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


def _remember(store: Store, encoder_id: str) -> None:
    with store.documents.editing() as edit:
        edit.set_value(ENCODER, encoder_id)
