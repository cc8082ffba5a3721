"""Small records that are kept with the documents, so that one commit covers both."""

from collections.abc import Iterator

from msgspec import msgpack

from graffiti_ray.store.documents import Edit
from graffiti_ray.store.view import View, pack_value


class Subtable[Item]:
    """Items of one kind, under one prefix of the table of values."""

    def __init__(self, name: str, kind: type[Item]) -> None:
        self._prefix = f"{name}/".encode()
        self._decode = msgpack.Decoder(kind).decode

    def get(self, view: View, key: bytes) -> Item | None:
        packed = view.get("values", self._prefix + key)
        return None if packed is None else self._decode(packed)

    def put(self, edit: Edit, key: bytes, item: Item) -> None:
        packed = pack_value(item)
        if packed != edit.get("values", self._prefix + key):  # or the commit would hit the disk
            edit.put("values", self._prefix + key, packed)

    def delete(self, edit: Edit, key: bytes) -> None:
        edit.delete("values", self._prefix + key)

    def items(self, view: View, start: bytes = b"") -> Iterator[tuple[bytes, Item]]:
        """Those whose keys begin with `start`."""
        for key, packed in view.items("values", self._prefix + start):
            if not key.startswith(self._prefix + start):
                return
            yield key.removeprefix(self._prefix), self._decode(packed)

    def is_empty(self, view: View) -> bool:
        return next(self.items(view), None) is None
