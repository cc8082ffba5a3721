"""A store's published model, with whatever was stored since learnt on top of it."""

from collections.abc import Iterable
from hashlib import blake2b

from msgspec import Raw
from msgspec.structs import replace

from graffiti_ray.document import fold_tag
from graffiti_ray.errors import GraffitiError, NoModelError, StoreError
from graffiti_ray.identity import digest
from graffiti_ray.models.suggestion import Example
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.store.baseline import Baseline
from graffiti_ray.store.examples import record_example
from graffiti_ray.store.layout import Store
from graffiti_ray.store.learnt import LearntDocument, Position, keep_learnt, restore_learnt
from graffiti_ray.store.published import Published, model_fingerprint, read_published
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.view import View, pack_value
from graffiti_ray.system.retraining import MOST_CHANGES

KEEP_EVERY = 25  # changes: a new process learns at most so many by itself


class Learner:
    """Teaches one published model the documents that differ from what it was trained on."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.model, self.baseline, published = _published(store) or _blank(store)
        self.published = published
        self.folder = self.model.files.folder if published.version else None  # none if blank
        self.trained_book = self.book = self.baseline.book()
        self.keeps = True  # whether the model holds nothing but what the store does
        self._book_digest: bytes | None = None
        self._unkept = 0
        trained = Position(published.fingerprint, published.changes)
        with store.documents.reading() as view:
            self.position = restore_learnt(store, self.model, trained, view.change_count())

    def catch_up(self, view: View) -> None:
        position = self.position
        ids = view.changed_since(position.change_count)
        book_digest = blake2b(view.packed_book(), digest_size=8).digest()
        if book_digest != self._book_digest:
            book = view.book()
            self.book = self.trained_book if book == self.trained_book else book
        if book_digest != position.book_digest:
            # A rule that was added applies to suggestions. One that went needs the documents.
            everything = range(view.count("records") if self._has_lost_rules() else 0)
            ids = [*everything, *position.documents, *ids]
        documents = self._learn(view, reversed(ids)) if ids else position.documents
        self.position = Position(position.model, view.change_count(), book_digest, documents)
        self._book_digest = book_digest
        self._unkept += len(ids)
        if self._unkept >= KEEP_EVERY:
            self.keep()

    def keep(self) -> None:
        if self._unkept and self.keeps:
            keep_learnt(self._store, self.model, self.position)
        self._unkept = 0

    def _learn(self, view: View, latest_first: Iterable[int]) -> dict[int, LearntDocument]:
        before, ids = self.position.documents, dict.fromkeys(latest_first)
        changed: dict[int, tuple[LearntDocument, Example]] = {}
        keys: dict[int, list[str]] = {}
        for record in filter(None, map(view.record, ids)):
            if len(changed) == MOST_CHANGES:
                break
            if example := self._example(record):
                keys[record.id] = _own_keys(view, record)
                taught = pack_value((record.fingerprint, example.tags, example.rejected))
                digests = tuple(digest(key).hex() for key in keys[record.id])
                changed[record.id] = LearntDocument(digests, digest(taught.hex())), example
        after = {id: document for id, document in before.items() if id not in ids}
        after |= {id: document for id, (document, _) in reversed(changed.items())}
        after = dict(list(after.items())[-MOST_CHANGES:])

        due = [(id, pair[1]) for id, pair in reversed(changed.items()) if before.get(id) != pair[0]]
        examples, gone = [], list[str]()
        for id, example in due:
            teaches = bool(example.tags or example.rejected)
            gone += keys[id][teaches:]
            if teaches:
                examples.append(replace(example, text=view.text(id).joined))
        dropped = filter(None, map(view.record, before.keys() - after.keys()))
        self.model.revert([key for r in dropped for key in _learnt_keys(r, before[r.id])])
        self.model.forget(gone)
        self.model.learn(sorted(examples, key=lambda example: example.date or "~"))
        return after

    def _example(self, record: Record) -> Example | None:
        """What it teaches now, without its text. None if that is what it taught at training."""
        example = record_example(record, self.book) if record.state == "live" else Example("")
        if self.baseline.differs(record):
            return example if self.baseline.is_news(record) else None
        if self.book is self.trained_book or record.state != "live":
            return None
        trained = map(self.book.shown, self.trained_book.topics(record))
        as_suggested = {fold_tag(tag) for tag in trained if self.book.is_topic(tag)}
        return None if as_suggested == set(map(fold_tag, example.tags)) else example

    def _has_lost_rules(self) -> bool:
        old = self.trained_book
        return not (
            old.merges.items() <= self.book.merges.items()
            and set(old.ignored) <= set(self.book.ignored)
            and (not old.concepts or old.concepts.keys() >= self.book.concepts.keys())
        )


def _published(store: Store) -> tuple[TagModel, Baseline, Published] | None:
    while store.model_path.exists():
        folder, published = store.model_path.resolve(), read_published(store)
        try:
            model, baseline = TagModel.load(folder), Baseline.load(folder)
            if published is None:
                raise StoreError(f"The model in {folder} is damaged; run `graffiti train` again.")
            if store.model_path.resolve() == folder:
                return model, baseline, published
        except GraffitiError:
            if store.model_path.resolve() == folder:  # or else a newer one was just published
                raise
    return None


def _blank(store: Store) -> tuple[TagModel, Baseline, Published]:
    """Declared tags need no training: a model of nothing learns the decisions on them."""
    from graffiti_ray.models.fitting import fit_model

    with store.documents.reading() as view:
        if not view.book().declared:
            raise NoModelError(f"There is no model in {store.path}; run `graffiti train`.")
    settings = store.settings.models
    baseline = Baseline(b"", Raw(pack_value(TagBook())), settings)
    published = Published(0, model_fingerprint(store, "blank"), 0, 0, 0, 0, 0)
    return fit_model([Example("blank")], settings), baseline, published


def _own_keys(view: View, record: Record) -> list[str]:
    """The present one first."""
    return [record.key, *(key for key in record.former_keys if not _is_live(view, key))]


def _learnt_keys(record: Record, learnt: LearntDocument) -> list[str]:
    """A key may be a private URL, so only the registry has it in clear text."""
    return [key for key in (record.key, *record.former_keys) if digest(key).hex() in learnt.keys]


def _is_live(view: View, key: str) -> bool:
    record = view.by_key(key)
    return record is not None and record.state == "live"
