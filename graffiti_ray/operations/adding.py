"""Storing what sources hold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext

from msgspec import Struct, field
from msgspec.structs import replace

from actors.runtime.system import System, attach
from graffiti_ray.crawl.pages import waiting_links
from graffiti_ray.document import Document
from graffiti_ray.errors import SourceError
from graffiti_ray.operations.growing_files import GrowingFile
from graffiti_ray.operations.reading import Sources
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.sources.reading import Source
from graffiti_ray.store.intake import put_documents
from graffiti_ray.store.layout import Store
from graffiti_ray.store.merging import Intake
from graffiti_ray.store.remembered_options import remember
from graffiti_ray.store.removal import empty_folders, retire_missing
from graffiti_ray.store.scratch import distinct_documents
from graffiti_ray.store.spool import Spool

FEW = 500  # so many new texts are tokenised by whoever needs them, sooner than Ray could start


class Added(Struct):
    ids: list[int] = []  # of the distinct documents, in input order
    # Added, updated, unchanged, repeated (merged duplicates), outdated (removed earlier), retired.
    outcomes: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)  # by cause
    fetches: Counter[str] = field(default_factory=Counter)  # ok, dead, blocked, skipped
    concepts: int = 0  # in the vocabulary, if these sources added to it

    def counts(self) -> dict[str, int]:
        kinds = "added", "updated", "unchanged", "retired"
        return {kind: self.outcomes[kind] for kind in kinds} | {"skipped": self.skipped.total()}


def add(
    store: Store,
    sources: Sources,
    system: System | None = None,
    *,
    retry: bool = False,
    will_train: bool = False,
    wait: bool = True,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Added:
    """Documents are safe before Ray is up. Call `sources.raise_if_unread` when all is done.

    Ray starts only for pages to fetch, or for more than a few documents. `will_train` has it
    start in the background for any; without `wait`, tokenising is left to whoever needs it.
    """
    attached = (
        attach(store, None, notify, training=False) if system is None else nullcontext(system)
    )
    with attached as system:
        adding = _Adding(store, sources, system, progress)
        adding.warm_up_above = 0 if will_train else FEW if wait else None
        for source in sources.sources:
            adding.take_in(source, retry)
        added = adding.added
        if sources.concepts:
            with store.documents.editing_book() as book:
                book.add_concepts(sources.concepts)
            added.concepts = len(book.concepts)
        with store.documents.reading() as view:
            fetch = sources.fetch and any(not link.tag for link in waiting_links(view))
        if fetch or (wait and adding.new_texts() > FEW):
            system.drain(progress, fetch=fetch)
    added.ids, added.skipped = list(dict.fromkeys(added.ids)), sources.skipped
    if sources.fetch:
        added.fetches = _count_fetches(store, sources, adding.linked)
    return added


def preview(sources: Sources) -> list[Document]:
    """What a new store would hold after adding these sources."""
    return distinct_documents(
        (source.origin, batch) for source in sources.sources for batch in sources.batches(source)
    )


class _Adding:
    def __init__(self, store: Store, sources: Sources, system: System, progress: Progress) -> None:
        self.added = Added()
        self.linked: dict[int, None] = {}  # the IDs of those whose page was or may be fetched
        self.warm_up_above: int | None = None
        self._is_plain = True  # the source at hand has no faults, hints, options or links to fetch
        self._store, self._documents = store, store.documents
        self._sources, self._system, self._progress = sources, system, progress

    def take_in(self, source: Source, retry: bool) -> None:
        sources, version = self._sources, self._documents.next_version()
        hosts = sources.fetch_settings.allow_hosts
        intake = Intake(source.origin, version, sources.fetch, retry, hosts)
        growing, first = GrowingFile(intake, sources.options), len(self.added.ids)
        with self._documents.reading() as view:
            resumed = growing.resume(view)
        self._is_plain = True
        if resumed:
            self._take_rest(intake, *resumed)
        else:
            self._take_whole(source, intake, growing)
        if growing.is_large and self._is_plain:
            with self._documents.editing() as edit:
                growing.note(edit, self.added.ids[first:])

    def _take_rest(self, intake: Intake, ids: list[int], news: list[Document]) -> None:
        distinct = len(set(ids))
        self.added.outcomes.update(unchanged=distinct, repeated=len(ids) - distinct)
        self.added.ids += ids
        self._sources.count_as_read(len(ids) + len(news))
        self._store_all(intake, iter([news]), len(ids) + len(news), len(ids))

    def _take_whole(self, source: Source, intake: Intake, growing: GrowingFile) -> None:
        """Reads to the end first: only then is it known whether the source may take away."""
        sources, skipped = self._sources, self._sources.skipped.total()
        with closing(Spool(self._store.path)) as spool:
            is_first = not self._documents.environment.count("records")
            for batch in sources.batches(source):
                spool.append(batch)
                self._progress(f"Reading document {len(self.added.ids) + len(spool):,}", None)
                self._warm_up(len(spool) if is_first else 0)
            is_quiet = not source.hints and skipped == sources.skipped.total()
            self._is_plain = source.sound and is_quiet
            if not len(spool) and source.origin.kind != "app":
                return
            if growing.is_json_lines:
                with self._documents.editing() as edit:
                    growing.forget(edit)
            intake = replace(intake, sound=source.sound)
            try:
                self._store_all(intake, spool.batches(), len(spool))
            except SourceError as error:
                self._is_plain = False
                sources.give_up(error)
                return
        remember(self._store, [source.origin], sources.options)
        if source.complete:
            with self._documents.editing() as edit:
                unmounted = empty_folders(edit, intake)
                self.added.outcomes["retired"] += retire_missing(edit, intake, unmounted)
            for folder in unmounted:
                sources.name(
                    f"{folder} is empty, so its documents were kept: check that it is mounted, or"
                    " take them out with `graffiti remove`."
                )

    def new_texts(self) -> int:
        changed = self.added.outcomes["added"] + self.added.outcomes["updated"]
        return min(changed, self._documents.environment.count("pending"))

    def _store_all(
        self, intake: Intake, batches: Iterator[list[Document]], total: int, position: int = 0
    ) -> None:
        for batch in batches:
            self._progress("Storing", position / total)
            with self._documents.editing() as edit:
                results = put_documents(edit, intake, batch, position)
            position += len(batch)
            self.added.outcomes.update(outcome for _, outcome in results)
            self.added.ids += (record.id for record, _ in results)
            for (record, _), document in zip(results, batch, strict=True):
                if record.fetch or (record.url and not document.page):
                    self.linked[record.id] = None
                    self._is_plain = self._is_plain and not intake.fetch
                if document.tags_read_by:
                    self._is_plain = False
            self._warm_up(self.new_texts())

    def _warm_up(self, new_texts: int) -> None:
        if self.warm_up_above is not None and new_texts > self.warm_up_above:
            self._system.warm_up()


def _count_fetches(store: Store, sources: Sources, ids: Iterable[int]) -> Counter[str]:
    statuses: Counter[str] = Counter()
    with store.documents.reading() as view:
        for record in map(view.record, ids):
            if record and record.fetch:
                statuses[record.fetch.status] += 1
                if record.fetch.status != "ok":
                    sources.name(record.fetch.describe(record.name))
    return statuses
