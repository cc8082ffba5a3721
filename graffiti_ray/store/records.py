"""A stored document, but for its text."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import Any, Literal

from msgspec import Struct, field, msgpack

from graffiti_ray.document import Document, join_text
from graffiti_ray.identity import digest, is_path_key, path_of
from graffiti_ray.store.labels import LEARNT, Label, Reading, decide, written_form
from graffiti_ray.urls import has_secret, redacted

_encode = msgpack.Encoder(order="deterministic").encode


class Fetch(Struct, omit_defaults=True, frozen=True):
    """How the last try to fetch the page went."""

    status: Literal["ok", "dead", "blocked", "skipped"]
    cause: str = ""
    failures: int = 0
    retry_at: float = 0

    def describe(self, name: str) -> str:
        return f"{self.status.capitalize()} link {name}: {self.cause}"


class Link(Struct, omit_defaults=True, frozen=True):
    """A page that waits to be fetched."""

    id: int
    url: str
    tag: str | None = None  # the followed tag whose feed listed it first
    allow_hosts: tuple[str, ...] = ()  # what the command that added it allowed
    failures: int = 0  # so that a result that arrives twice counts once


class Text(Struct, array_like=True, frozen=True):
    description: str = ""
    page: str = ""

    @property
    def joined(self) -> str:
        return join_text(self.description, self.page)


class Entry(Struct, array_like=True, frozen=True):
    """How one site's feed listed a link."""

    id: str
    text: bytes  # a digest


class Record(Struct, omit_defaults=True, gc=False):
    id: int
    key: str
    state: Literal["live", "retired", "removed"] = "live"
    version: int = 0  # of the content, or of the removal
    url: str | None = None
    path: str | None = None
    title: str = ""
    date: str | None = None
    position: int = 0
    extras: dict[str, Any] = {}
    readings: dict[str, Reading] = {}
    fetch: Fetch | None = None
    text_digest: bytes = b""
    entries: dict[str, Entry] = {}  # by site
    # These five are `Edit.save`'s to set.
    last_read: int = 0  # `reading_hash`, unless anything else has touched it since
    secret: bool = False  # its URL holds a login or a key
    fingerprint: int = field(default=0, name="stamp")  # of what training sees; 0 unless it is live
    checksum: int = 0  # of all that a user can see
    change: int = 0  # its entry in the change log
    former_keys: list[str] = []  # under which a model may still know it
    # Every tag that Graffiti ever put on it, by `written_form`: an old copy may bring one back.
    written: list[str] = []

    @property
    def name(self) -> str:
        """What to print, and what `View.find` takes."""
        return redacted(self.url) if self.url else self.path or redacted(self.key)

    @property
    def private(self) -> bool:
        for reading in self.readings.values():
            if reading.private:
                return True
        is_format_1 = self.fingerprint and not self.checksum
        return has_secret(self.url) if is_format_1 else self.secret

    @property
    def page_problem(self) -> str | None:
        """Why its page could not be read."""
        return self.fetch.cause if self.fetch and self.fetch.status != "ok" else None

    def files(self) -> list[str]:
        """The sources that are this document as a file, or were."""
        return list(filter(is_path_key, self.readings))

    @property
    def paths(self) -> list[str]:
        """Of its copies, as last read."""
        readings = ((source, self.readings[source]) for source in self.files())
        return [path_of(source) for source, r in readings if not (r.gone or r.packed)]

    @property
    def words_digest(self) -> bytes:
        """Changes with anything that the tokenizer reads."""
        return digest(self.title, self.url or "", self.text_digest.hex())

    def labels(self) -> dict[str, Label]:
        """By folded tag, before merges: `TagBook.labels` has them after."""
        return decide(self.readings)

    def learnt_tags(self) -> list[str]:
        return [label.tag for label in self.labels().values() if label.state in LEARNT]

    def tag_uses(self, labels: Mapping[str, Label]) -> list[tuple[str, bool]]:
        """Each folded tag that it teaches, and whether it does so in private."""
        labels, private = labels if self.state == "live" else {}, self.private
        return [(folded, private) for folded, label in labels.items() if label.state in LEARNT]

    def note_written(self, tags: Iterable[str]) -> None:
        self.written = sorted({*self.written, *map(written_form, tags)})

    def current_hashes(self, labels: Mapping[str, Label]) -> tuple[int, int]:
        """What `fingerprint` and `checksum` should be."""
        if self.state != "live":
            return 0, _hash(self.state)
        states = sorted([(label.tag, label.state) for label in labels.values()])
        taught = [(tag, state in LEARNT) for tag, state in states if state != "written"]
        words = self.title, self.url, self.text_digest
        fingerprint = _hash(self.key, words, self.date, self.private, taught)
        fetch = self.fetch and (self.fetch.status, self.fetch.cause)
        return fingerprint, _hash(fingerprint, states, self.path, fetch, self.extras)


def text_digest(text: Text | Document) -> bytes:
    return digest(text.description, text.page)


def reading_hash(source: str, document: Document) -> int:
    return _hash(source, document)


def _hash(*values: object) -> int:
    return int.from_bytes(blake2b(_encode(values), digest_size=7).digest())


def collection_order(record: Record) -> tuple[str, int, str]:
    return record.date or "", record.position, record.key
