"""What was learnt since training, kept so that the next process need not learn it again.

It is only a cache: all of it follows from the registry, and it may be missing or behind.
"""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct, msgpack

from graffiti_ray.errors import StoreError
from graffiti_ray.files import try_lock, write_atomically
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.store.layout import Store

POSITION_FILE = "position.msgpack"


class LearntDocument(Struct, array_like=True, frozen=True):
    keys: tuple[str, ...]  # digests of those under which the model may know it
    digest: bytes  # of what it taught


class Position(Struct):
    """How far a model has followed its store."""

    model: str  # the fingerprint of the published one
    change_count: int
    book_digest: bytes = b""
    documents: dict[int, LearntDocument] = {}  # by ID, the latest change last


def restore_learnt(store: Store, model: TagModel, trained: Position, latest: int) -> Position:
    """Puts the kept state into the model and gives its position, or else gives `trained`."""
    with suppress(OSError, ValueError, StoreError):
        kept = msgpack.decode((_folder(store) / POSITION_FILE).read_bytes(), type=Position)
        if kept.model == trained.model and trained.change_count <= kept.change_count <= latest:
            state = _state_path(store, kept)
            if state.stat().st_size or not kept.documents:  # a power cut can leave it empty
                model.load_learnt(state)
                return kept
    return trained


def keep_learnt(store: Store, model: TagModel, position: Position) -> None:
    """Does nothing where the store cannot be written, or while another process does this."""
    folder, state = _folder(store), _state_path(store, position)
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        if lock := try_lock(folder / "lock"):
            with lock:
                if not (state.exists() and state.stat().st_size):
                    model.save_learnt(draft := folder / "draft.state")
                    write_atomically(folder / POSITION_FILE, [msgpack.encode(position)])
                    draft.rename(state)
                for old in set(folder.glob("*.state")) - {state}:
                    old.unlink()


def _folder(store: Store) -> Path:
    return store.path / "learnt"


def _state_path(store: Store, position: Position) -> Path:
    name = f"{position.model}-{position.change_count}-{position.book_digest.hex()}"
    return _folder(store) / f"{name}.state"
