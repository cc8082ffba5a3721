"""What a Tagger knows of the documents that a program gave it, where no store knows them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct, json
from msgspec.structs import replace

from graffiti_ray.document import Document, title_or_opening
from graffiti_ray.errors import StoreError
from graffiti_ray.identity import digest, document_key
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.urls import redacted

REJECTED_FILE = "rejected.json"


class OwnDocuments(Struct):
    """By the hash of each key. The rejections are saved and pickled; titles and URLs never."""

    rejected: dict[int, Sequence[str]] = {}
    described: dict[int, tuple[str, str]] = {}  # the address and the title

    @classmethod
    def load(cls, folder: Path) -> OwnDocuments:
        path = folder / REJECTED_FILE
        try:
            return cls(json.decode(path.read_bytes(), type=dict[int, list[str]]))
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError) as error:
            raise StoreError(f"{path} cannot be read ({error}); save the model again.") from error

    def save(self, folder: Path) -> None:
        (folder / REJECTED_FILE).unlink(missing_ok=True)
        if self.rejected:
            (folder / REJECTED_FILE).write_bytes(json.encode(self.rejected))

    def __reduce__(self) -> tuple[type, tuple[dict[int, Sequence[str]]]]:
        return OwnDocuments, (dict(self.rejected),)

    def add(self, examples: Iterable[Example]) -> None:
        for example in examples:
            key_hash = _key_hash(example.key)
            title = title_or_opening(example.title, example.text)
            self.described[key_hash] = redacted(example.url or ""), title
            if example.rejected:
                self.rejected[key_hash] = example.rejected
            else:
                self.rejected.pop(key_hash, None)

    def with_rejections(self, query: Query) -> Query:
        key = query.key or document_key(Document(query.url, query.title, page=query.text))
        return replace(query, rejected=[*query.rejected, *self.rejected.get(_key_hash(key), ())])


def _key_hash(key: str) -> int:
    return int.from_bytes(digest(key)[:8])
