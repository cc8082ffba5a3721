"""Training in this process, from examples in memory."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from graffiti_ray.errors import UsageError
from graffiti_ray.models.corpus import TagRules
from graffiti_ray.models.forking import note_thread
from graffiti_ray.models.parts.dividing import SharedPiece
from graffiti_ray.models.parts.training import train_collection
from graffiti_ray.models.pieces import PIECE_DOCUMENTS, Piece
from graffiti_ray.models.pools import InlinePool, Pool, ProcessPool
from graffiti_ray.models.suggestion import Example
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.progress import silent
from graffiti_ray.settings.models import ModelSettings

_WORTH_PROCESSES = 3000  # documents


def training_pool(documents: int, processes: int | None = None) -> InlinePool:
    """Starting the processes takes about half a second. By default there is one for each core."""
    if documents < _WORTH_PROCESSES:
        return InlinePool()
    from joblib import cpu_count

    size = processes or min(cpu_count(), 8)
    return ProcessPool(size) if size > 1 else InlinePool()


def piece_size(documents: int, pool_size: int) -> int:
    """Each member gets one at least."""
    return min(PIECE_DOCUMENTS, -(-documents // pool_size))


def fit_model(
    examples: Iterable[Example],
    settings: ModelSettings | None = None,
    rules: TagRules | None = None,
    *,
    processes: int | None = None,
) -> TagModel:
    """The model that a store with these documents would get. Of one key, the last one counts."""
    note_thread()
    distinct = list({example.key: example for example in examples}.values())
    if not distinct:
        raise UsageError("There are no documents to learn from.")
    pool = training_pool(len(distinct), processes)
    size = piece_size(len(distinct), pool.size)
    tasks = [(distinct[start : start + size], pool) for start in range(0, len(distinct), size)]
    pieces = pool.map(_tokenize, tasks)
    with tempfile.TemporaryDirectory(prefix="graffiti-") as name:
        train_collection(
            pieces, rules or TagRules(), settings or ModelSettings(), pool, Path(name), silent
        )
        return TagModel.load(name)


def _tokenize(examples: Sequence[Example], pool: Pool) -> SharedPiece:
    return SharedPiece.of(Piece.of(examples), pool)
