"""What a model was trained on, so that whatever came later can be told from it."""

from pathlib import Path

from msgspec import Raw, Struct, msgpack

from graffiti_ray.errors import StoreError
from graffiti_ray.settings.models import ModelSettings
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook

BASELINE_FILE = "baseline.msgpack"
FINGERPRINT_BYTES = 8


class Baseline(Struct):
    fingerprints: bytes  # each record's, by its ID; zero where there was no live document
    packed_book: Raw  # a large vocabulary is unpacked only if it has changed
    settings: ModelSettings

    @classmethod
    def load(cls, model_folder: Path) -> Baseline:
        try:
            return msgpack.decode((model_folder / BASELINE_FILE).read_bytes(), type=cls)
        except (OSError, ValueError) as error:
            raise StoreError(
                f"The model in {model_folder} is too old or damaged; run `graffiti train` again."
            ) from error

    def save(self, model_folder: Path) -> None:
        (model_folder / BASELINE_FILE).write_bytes(msgpack.encode(self))

    def book(self) -> TagBook:
        return msgpack.decode(self.packed_book, type=TagBook)

    def fingerprint(self, id: int) -> int:
        start = id * FINGERPRINT_BYTES
        return int.from_bytes(self.fingerprints[start : start + FINGERPRINT_BYTES])

    def differs(self, record: Record) -> bool:
        """Whether training would now see this document otherwise."""
        return record.fingerprint != self.fingerprint(record.id)

    def is_news(self, record: Record) -> bool:
        """Whether there is something to learn or to forget. A new, untagged one has neither."""
        decided = (label.state != "written" for label in record.labels().values())
        return self.differs(record) and (self.fingerprint(record.id) != 0 or any(decided))
