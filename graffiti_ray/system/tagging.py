"""Tagging many documents on the Collators of every host: a command's side, and a Collator's."""

import logging
import pickle
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import Any

from msgspec import Struct

from graffiti_ray.models.all_cores import suggest_on_all_cores
from graffiti_ray.models.parts.folder import ModelFiles
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.store.published import published_in

_BATCH = 128
_BATCHES_PER_CALL = 128  # so that the Master holds only so many texts at a time
WORTH_THE_HOSTS = 1000  # queries


class Tagging(Struct):
    """What all the batches of one request have in common."""

    version: int
    folder: Path  # on the head
    learnt: bytes
    options: dict[str, Any]


# The batches and their answers are packed, so that the Master need not look into them.
AskCollators = Callable[[Tagging, list[bytes]], list[bytes | None]]


def suggest_on_hosts(
    ask: AskCollators,
    model: TagModel,
    queries: Sequence[Query],
    /,
    **options: Any,
) -> list[list[Suggestion]]:
    """As `model.suggest_batch(queries, **options)`, for a model of the started system's store.

    This machine tags whatever the hosts cannot, as when newer models have replaced this one.
    """
    folder = model.files.folder
    if len(queries) < WORTH_THE_HOSTS or not (folder and (published := published_in(folder))):
        return suggest_on_all_cores(model, queries, **options)
    tagging = Tagging(published.version, folder, model.packed_learnt(), options)
    batches = batched(queries, _BATCH, strict=False)
    answers: list[list[Suggestion]] = []
    for some in batched(batches, _BATCHES_PER_CALL, strict=False):
        for batch, packed in zip(some, ask(tagging, list(map(pickle.dumps, some))), strict=True):
            answers += pickle.loads(packed) if packed else model.suggest_batch(batch, **options)
    return answers


def suggest_packed(folder: Path | None, tagging: Tagging, packed_queries: bytes) -> bytes | None:
    """With this host's copy of the model, if there is one."""
    if folder is None or not folder.exists():
        return None
    queries = pickle.loads(packed_queries)
    logging.getLogger(__name__).info("tagged=%d", len(queries))
    return pickle.dumps(_model(folder, tagging.learnt).suggest_batch(queries, **tagging.options))


@lru_cache(maxsize=1)
def _model(folder: Path, learnt: bytes) -> TagModel:
    return TagModel(ModelFiles.open(folder), learnt)
