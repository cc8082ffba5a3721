"""Turning the sentence encoder on and off for a store."""

import shutil
from contextlib import suppress

from graffiti_ray.errors import StoreError
from graffiti_ray.files import write_atomically
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.store.layout import Store
from graffiti_ray.store.view import ENCODER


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


def _remember(store: Store, encoder_id: str) -> None:
    with store.documents.editing() as edit:
        edit.set_value(ENCODER, encoder_id)
