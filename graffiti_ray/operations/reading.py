"""The sources that a caller names: files, folders, apps, stdin, typed URLs and documents."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.document import Concept, Document, Origin, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.identity import is_web_url
from graffiti_ray.net.addresses import Allowance
from graffiti_ray.net.url_parts import host_of
from graffiti_ray.progress import Notify, silent
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.settings.file import Settings, read_settings
from graffiti_ray.sources.cleaning import tidy
from graffiti_ray.sources.folder_options import FolderOptions
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import Source, open_source
from graffiti_ray.store.layout import SETTINGS_FILE, Store, is_store, locate
from graffiti_ray.store.remembered_options import remembered
from graffiti_ray.urls import without_secrets

MOST_NAMED = 50
BATCH_DOCUMENTS = 2000
BATCH_CHARACTERS = 8 << 20
IN_MEMORY = Origin("once", "Python")


class SourceOptions(Struct, frozen=True):
    format: str | None = None
    folders_as_tags: bool | None = None
    tag_field: str | None = None
    fetch: bool = True
    allow_hosts: Sequence[str] = ()
    older_pages: bool = False  # of a typed feed


def fetch_settings(settings: Settings, allow_hosts: Sequence[str] | None) -> FetchSettings:
    hosts = (*settings.fetch.allow_hosts, *(allow_hosts or ()))
    Allowance(hosts)  # refuses a mistyped one before anything is stored
    return replace(settings.fetch, allow_hosts=hosts)


def open_sources(
    specs: Sequence[str | Document],
    store: Path | None,
    options: SourceOptions | None = None,
    notify: Notify = silent,
) -> Sources:
    """With the settings and remembered options of the store at `store`, if there is one yet."""
    path = locate(store)
    chosen = remembered(Store(path)) if is_store(path) else FolderOptions()
    settings = read_settings(path / SETTINGS_FILE)
    return Sources(specs, settings, options or SourceOptions(), chosen, notify)


class Sources:
    """Fails at once for a missing source. Later faults cost only their record or source."""

    def __init__(
        self,
        specs: Sequence[str | Document],
        settings: Settings,
        options: SourceOptions,
        chosen: FolderOptions,
        notify: Notify,
    ) -> None:
        self.fetch = options.fetch
        self.concepts: list[Concept] = []
        self.skipped: Counter[str] = Counter()  # by cause
        self._notify: Notify = lambda message: notify(without_secrets(message))
        self._documents = self._faults = self._named = 0
        self._unread: list[SourceError] = []

        names = [spec for spec in specs if isinstance(spec, str)]
        urls = list(dict.fromkeys(filter(is_web_url, names)))
        typed_hosts = filter(None, map(host_of, urls))
        self.fetch_settings = fetch_settings(settings, [*options.allow_hosts, *typed_hosts])
        self.options = ReadOptions(
            settings.sources, options.format, options.folders_as_tags, options.tag_field, chosen
        )
        opened = {name: open_source(name, self.options) for name in names if not is_web_url(name)}
        pages = settings.crawl.feed_pages if options.older_pages else 1
        opened |= self._read_urls(urls, settings, pages)
        self.sources = [opened[name] for name in names]
        if documents := [spec for spec in specs if isinstance(spec, Document)]:
            self.sources.append(_listed(IN_MEMORY, lambda: _tidied(documents, settings)))

    def batches(self, source: Source) -> Iterator[list[Document]]:
        batch: list[Document] = []
        size = 0
        try:
            for document in self._documents_of(source):
                batch.append(document)
                size += len(document.page) + len(document.description)
                if len(batch) == BATCH_DOCUMENTS or size > BATCH_CHARACTERS:
                    yield batch
                    batch, size = [], 0
        except SourceError as error:
            self.give_up(error)
        if batch:
            yield batch
        for hint in dict.fromkeys(source.hints):
            self._notify(hint)

    def with_pages(self) -> Iterator[list[Document]]:
        """All sources' documents, their missing pages fetched by this process."""
        for source in self.sources:
            for batch in self.batches(source):
                if self.fetch and any(is_web_url(d.url) and not d.page for d in batch):
                    from graffiti_ray.crawl.direct import fill_pages

                    for problem in fill_pages(batch, self.fetch_settings):
                        self.name(f"No page for {problem.where}: {problem.cause}")
                yield batch

    def name(self, fault: str) -> None:
        self._named += 1
        if self._named <= MOST_NAMED:
            self._notify(fault)
        elif self._named == MOST_NAMED + 1:
            self._notify("There are more such faults; they are only counted.")

    def count_as_read(self, documents: int) -> None:
        self._documents += documents

    def give_up(self, error: SourceError) -> None:
        """Go on with the next source, and fail at the end."""
        self._unread.append(error)

    def raise_if_unread(self) -> None:
        """Call last: a source that could not be read fails the command, after the rest is done."""
        for error in self._unread[:-1]:
            self._notify(f"Error: {error}")
        if self._unread:
            raise self._unread[-1]
        if self._faults and not self._documents and not self.concepts:
            raise SourceError("No document could be read: correct the faults named above.")

    def _documents_of(self, source: Source) -> Iterator[Document]:
        before = self._documents, len(self.concepts), self._faults
        for item in source:
            if isinstance(item, Document):
                self._documents += 1
                yield item
            elif isinstance(item, Concept):
                self.concepts.append(item)
            else:
                self._skip(item)
        is_empty = before == (self._documents, len(self.concepts), self._faults)
        if is_empty and source.origin.kind == "folder":
            raise SourceError(
                f"{source.origin.name} holds no documents, so nothing was changed: check that it"
                " is mounted, or take its documents out with `graffiti remove`."
            )

    def _skip(self, problem: Problem) -> None:
        self.skipped[without_secrets(problem.cause.rstrip("."))] += 1
        if not problem.harmless:
            self._faults += 1
            self.name(f"Skipped {problem.where}: {problem.cause}")

    def _read_urls(self, urls: list[str], settings: Settings, pages: int) -> dict[str, Source]:
        """All at once, so that they are fetched side by side and a site is asked politely."""
        readings: list[tuple[Origin, list[Document | Problem]]]
        if urls and self.fetch:
            from graffiti_ray.crawl.direct import read_urls

            readings = read_urls(urls, self.fetch_settings, settings.sources, pages)
        else:
            readings = [(Origin("once", "typed"), [Document(url)]) for url in urls]
        listed = (_listed(origin, items.__iter__) for origin, items in readings)
        return dict(zip(urls, listed, strict=True))


def _listed(origin: Origin, items: Callable[[], Iterator[Document | Problem]]) -> Source:
    return Source(origin, lambda hints: items())


def _tidied(documents: list[Document], settings: Settings) -> Iterator[Document | Problem]:
    for number, document in enumerate(documents):
        copy = replace(document, extras=dict(document.extras))
        yield tidy(copy, f"document {number}", settings.sources)
