"""What a Tagger knows of the documents that a program gave it, where no store knows them."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.document import Document, title_or_opening
from graffiti_ray.identity import document_key
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.operations.saved_json import read_saved, write_saved
from graffiti_ray.urls import redacted

REJECTED_FILE = "rejected.json"


class OwnDocuments(Struct):
    """By the hash of each key. The rejections are saved and pickled; titles and URLs never."""

    rejected: dict[int, Sequence[str]] = {}
    described: dict[int, tuple[str, str]] = {}  # the address and the title

    @classmethod
    def load(cls, folder: Path) -> OwnDocuments:
        return cls(dict(read_saved(folder / REJECTED_FILE, dict[int, list[str]]) or {}))

    def save(self, folder: Path) -> None:
        write_saved(folder / REJECTED_FILE, self.rejected)

    def __reduce__(self) -> tuple[type, tuple[dict[int, Sequence[str]]]]:
        return OwnDocuments, (dict(self.rejected),)

    def add(self, examples: Sequence[Example]) -> None:
        hashes = key_hashes(example.key for example in examples).tolist()
        for key_hash, example in zip(hashes, examples, strict=True):
            title = title_or_opening(example.title, example.text)
            self.described[key_hash] = redacted(example.url or ""), title
            if example.rejected:
                self.rejected[key_hash] = example.rejected
            else:
                self.rejected.pop(key_hash, None)

    def with_rejections(self, query: Query) -> Query:
        key = query.key or document_key(Document(query.url, query.title, page=query.text))
        own = self.rejected.get(key_hashes([key]).item(), ())
        return replace(query, rejected=[*query.rejected, *own])
