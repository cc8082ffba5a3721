"""The sources that a command names: files, folders, apps, stdin and typed URLs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from graffiti_ray.cli.common import fetch_settings
from graffiti_ray.cli.output import counted, say
from graffiti_ray.crawl.addresses import host_of
from graffiti_ray.document import Concept, Document, Origin, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.identity import is_web_url
from graffiti_ray.sources.folder_options import FolderOptions
from graffiti_ray.sources.reading import ReadOptions, Source, open_source

if TYPE_CHECKING:
    from graffiti_ray.settings.file import Settings

MOST_NAMED = 50
BATCH_DOCUMENTS = 2000
BATCH_CHARACTERS = 8 << 20


def as_added_at(path: Path | None) -> FolderOptions | None:
    """For commands that also work with no store."""
    from graffiti_ray.store.layout import Store, is_store, locate
    from graffiti_ray.store.remembered_options import as_added

    path = locate(path)
    return as_added(Store(path)) if is_store(path) else None


class Sources:
    """Fails at once for a missing source. Later faults cost only their record or source."""

    def __init__(
        self,
        specs: Sequence[str],
        settings: Settings,
        *,
        format: str | None = None,
        folders_as_tags: bool | None = None,
        tag_field: str | None = None,
        as_added: FolderOptions | None = None,
        no_fetch: bool = False,
        allow_hosts: list[str] | None = None,
        older_pages: bool = False,  # of a typed feed
    ) -> None:
        self.fetch = not no_fetch
        urls = list(dict.fromkeys(filter(is_web_url, specs)))
        typed_hosts = filter(None, map(host_of, urls))
        self.fetch_settings = fetch_settings(settings, [*(allow_hosts or ()), *typed_hosts])
        self.options = ReadOptions(
            settings.sources, format, folders_as_tags, tag_field, as_added or FolderOptions()
        )
        sources = {spec: open_source(spec, self.options) for spec in specs if spec not in urls}
        sources |= self._read_urls(urls, settings, settings.crawl.feed_pages if older_pages else 1)
        self.sources = [sources[spec] for spec in specs]
        self.concepts: list[Concept] = []
        self.skipped: Counter[str] = Counter()  # by cause
        self._documents = self._faults = self._named = 0
        self._unread: list[SourceError] = []

    def batches(self, source: Source) -> Iterator[list[Document]]:
        batch: list[Document] = []
        size = 0
        try:
            for item in source:
                if isinstance(item, Document):
                    self._documents += 1
                    batch.append(item)
                    size += len(item.page) + len(item.description)
                    if len(batch) == BATCH_DOCUMENTS or size > BATCH_CHARACTERS:
                        yield batch
                        batch, size = [], 0
                elif isinstance(item, Concept):
                    self.concepts.append(item)
                else:
                    self._skip(item)
        except SourceError as error:
            self._unread.append(error)
        if batch:
            yield batch
        for hint in dict.fromkeys(source.hints):
            say(hint)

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
            say(fault)
        elif self._named == MOST_NAMED + 1:
            say("There are more such faults; they are only counted.")

    def skipped_summary(self) -> str:
        if not self.skipped:
            return "skipped 0"
        causes = [f"{count:,} {cause}" for cause, count in self.skipped.most_common()]
        more = f"; {counted(len(causes) - 5, 'other cause')}" if len(causes) > 5 else ""
        return f"skipped {self.skipped.total():,} ({'; '.join(islice(causes, 5))}{more})"

    def raise_if_unread(self) -> None:
        """Call last: a source that could not be read fails the command, after the rest is done."""
        for error in self._unread[:-1]:
            say(f"Error: {error}")
        if self._unread:
            raise self._unread[-1]
        if self._faults and not self._documents and not self.concepts:
            raise SourceError("No document could be read: correct the faults named above.")

    def _skip(self, problem: Problem) -> None:
        self.skipped[problem.cause.rstrip(".")] += 1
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

        def source(origin: Origin, items: list[Document | Problem]) -> Source:
            return Source(origin, lambda hints: iter(items))

        return {url: source(*reading) for url, reading in zip(urls, readings, strict=True)}
