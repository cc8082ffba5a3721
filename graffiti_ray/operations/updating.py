"""Bringing the model up to date with as little work as will do."""

from msgspec import Struct

from actors.runtime.system import System
from graffiti_ray.operations.meaning import choose_meaning
from graffiti_ray.operations.training import train
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import Published
from graffiti_ray.system.retraining import why_train


class Updated(Struct):
    trained: Published | None = None
    learnt: int = 0  # documents, since the last training


def update_model(
    store: Store,
    system: System,
    *,
    meaning: bool | None = None,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Updated:
    """Learn a few changes in this process, or else train in full."""
    with store.documents.reading() as view:
        view.refuse_empty()
    choose_meaning(store, meaning, progress)
    if why_train(store):
        return Updated(train(store, system, progress=progress, notify=notify))
    from graffiti_ray.operations.store_model import StoreModel

    return Updated(learnt=StoreModel(store).keep())
