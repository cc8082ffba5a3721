"""The central actor through which workers on any host reach the documents."""

from pathlib import Path

from msgspec import msgpack

from graffiti_ray.store import work
from graffiti_ray.store.documents import DocumentStore


class DocumentRegistry:
    def __init__(self, path: Path) -> None:
        self._documents = DocumentStore(path)

    def __repr__(self) -> str:
        return "DocumentRegistry"

    def lease(self, worker: int, workers: int, first_id: int) -> bytes:
        """A list of `Leased`, packed: pickling that many objects would take longer."""
        with self._documents.reading() as view:
            return msgpack.encode(work.lease(view, worker, workers, first_id))

    def point_to_shard(self, shard: str, done: list[tuple[int, bytes]]) -> None:
        with self._documents.editing() as edit:
            work.point_to_shard(edit, shard, done)
