"""`graffiti train`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, progress_bar, say
from graffiti_ray.errors import StoreError

if TYPE_CHECKING:
    from actors.runtime.system import System
    from graffiti_ray.store.layout import Store


def train(store: common.StoreOption = None, address: common.AddressOption = None) -> None:
    """Train and publish a model; returns at once if nothing changed.

    \b
    Example:
      graffiti add posts.jsonl && graffiti train
    """
    from actors.runtime.system import attach

    opened = common.open_store(store)
    with attach(opened, address, say) as system:
        train_if_changed(opened, system)


def train_if_changed(store: Store, system: System) -> None:
    from graffiti_ray.store.published import is_current

    with store.documents.reading() as view:
        if not any(view.records()):
            raise StoreError("The store has no documents: add some with `graffiti add SOURCE`.")
    if is_current(store):
        say("The model is up to date.")
        return
    with progress_bar() as progress:
        model = system.train(progress)
    say(f"Trained on {counted(model.tagged, 'tagged document')} with {counted(model.tags, 'tag')}.")
    if waiting := store.documents.environment.count("links"):
        say(f"{counted(waiting, 'page')} not fetched yet taught only through title and URL.")
