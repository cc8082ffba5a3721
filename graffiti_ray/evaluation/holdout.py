"""Which documents a model may learn from, and which it is tested on."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.errors import SourceError, StoreError, UsageError
from graffiti_ray.identity import digest
from graffiti_ray.models.suggestion import Query
from graffiti_ray.store.documents import View
from graffiti_ray.store.records import Record, collection_order
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.urls import has_secret

DEFAULT_SPLIT = 0.8
LEAST_TAGGED = 5
LEARNING_CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2)


@dataclass(frozen=True)
class HeldOut:
    """A test document. Its query says nothing of the tags that it has or had."""

    query: Query
    tags: list[str]
    private: bool
    date: str | None = None


@dataclass(frozen=True)
class Holdout:
    cases: list[HeldOut]
    tagged: list[int]  # the stored documents to learn from, in a seeded random order
    untagged: list[int]  # these only tell how common words are
    whole_store: bool  # no stored document is held back
    description: str

    def training(self, tagged: int | None = None) -> list[int]:
        """The IDs to train on, with at most this many tagged documents."""
        return self.tagged[:tagged] + self.untagged

    def smaller_sizes(self) -> list[int]:
        """The numbers of tagged documents for a learning curve."""
        sizes = (round(len(self.tagged) * share) for share in LEARNING_CURVE_SHARES)
        return [size for size in sizes if size >= LEAST_TAGGED]


def parse_split(text: str) -> float:
    """The share to train on, from "0.8", "80" or "80%"."""
    try:
        number = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        number = 0
    share = number / 100 if number > 1 or "%" in text else number
    if not 0.5 <= share <= 0.95:
        raise UsageError(f"--split is the share to train on, from 50% to 95%, and not “{text}”.")
    return share


def split_store(view: View, share: float) -> Holdout:
    """Test on the newest of the dated documents, and on as large a share of the undated ones."""
    book = view.book()
    tagged, untagged = _partition(view.records(), book)
    if len(tagged) < LEAST_TAGGED:
        raise StoreError(
            f"Evaluating takes at least {LEAST_TAGGED} tagged documents and the store has"
            f" {len(tagged)}: add more with `graffiti add SOURCE`."
        )
    dated = sorted((record for record in tagged if record.date), key=collection_order)
    undated = [record for record in tagged if not record.date]
    count = max(1, round(len(tagged) * (1 - share)))
    newest = math.ceil(count * len(dated) / len(tagged))
    tested = undated[len(undated) - count + newest :] + dated[len(dated) - newest :]
    held = {record.id for record in tested}
    return Holdout(
        cases=[_case(view.document(record), book.topics(record)) for record in tested],
        tagged=[record.id for record in tagged if record.id not in held],
        untagged=untagged,
        whole_store=False,
        description=_describe_split(len(tagged) - count, tested),
    )


def hold_out(view: View, documents: Sequence[Document]) -> Holdout:
    """Test on these documents, and learn from the store less any of them."""
    book, cases, held = view.book(), [], set()
    for document in documents:
        twin = view.twin(document)
        if tags := _true_tags(document, twin, book):
            cases.append(_case(document, tags, private=bool(twin and twin.private)))
            if twin and twin.state == "live":
                held.add(twin.id)
    if not cases:
        raise SourceError("No test document has tags to compare with: give --test tagged ones.")
    tagged, untagged = _partition((r for r in view.records() if r.id not in held), book)
    if not tagged:
        raise StoreError(
            "The store has no tagged document to learn from, other than the test documents:"
            " add some with `graffiti add SOURCE`, or leave out --test."
        )
    description = f"Trained on {len(tagged):,} tagged documents and tested on {len(cases):,}."
    if held:
        description += f" Test documents in the store, left out of training: {len(held):,}."
    if len(cases) < len(documents):
        description += f" Without tags, so not tested: {len(documents) - len(cases):,}."
    return Holdout(cases, [record.id for record in tagged], untagged, not held, description)


def _partition(records: Iterable[Record], book: TagBook) -> tuple[list[Record], list[int]]:
    """The tagged records, shuffled by their keys, and the IDs of the rest."""
    tagged, untagged = [], []
    for record in records:
        if book.topics(record):
            tagged.append(record)
        else:
            untagged.append(record.id)
    return sorted(tagged, key=lambda record: digest("holdout", record.key)), untagged


def _true_tags(document: Document, twin: Record | None, book: TagBook) -> list[str]:
    """After merges, less the ignored tags and those that Graffiti itself wrote into the source."""
    labels = book.labels(twin) if twin else {}
    written = {tag for tag, label in labels.items() if label.state == "written"}
    tags = {fold_tag(tag): tag for tag in map(book.shown, document.tags)}
    return [tag for folded, tag in tags.items() if not (folded in written or book.is_ignored(tag))]


def _case(document: Document, tags: list[str], *, private: bool = False) -> HeldOut:
    query = Query(text=document.text, title=document.title, url=document.url)
    return HeldOut(
        query, tags, private or document.private or has_secret(document.url), document.date
    )


def _describe_split(trained: int, tested: Sequence[Record]) -> str:
    start = f"Trained on {trained:,} tagged documents and tested on"
    dates = [record.date[:10] for record in tested if record.date]
    if not dates:
        return f"{start} {len(tested):,} more, drawn with a fixed seed because none has a date."
    newest = f"{start} the newest {len(dates):,} ({dates[0]} to {dates[-1]})"
    if len(dates) < len(tested):
        return f"{newest} and {len(tested) - len(dates):,} undated ones, drawn with a fixed seed."
    return f"{newest}."
