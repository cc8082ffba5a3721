"""Training in full, on Ray."""

from contextlib import nullcontext

from actors.runtime.system import System, attach
from graffiti_ray.operations.meaning import choose_meaning
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import Published, is_current


def train(
    store: Store,
    system: System | None = None,
    *,
    meaning: bool | None = None,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Published | None:
    """Publish a model of all documents. None if the one in service is that already.

    `meaning` turns the sentence encoder on or off, and is remembered.
    """
    with store.documents.reading() as view:
        view.refuse_empty()
    choose_meaning(store, meaning, progress, notify)
    if is_current(store):
        return None
    with nullcontext(system) if system else attach(store, None, notify) as attached:
        published = attached.train(progress)
    if waiting := store.documents.environment.count("links"):
        notify(f"Pages that are not fetched yet teach only through title and URL: {waiting:,}.")
    return published
