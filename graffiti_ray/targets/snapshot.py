"""What a target held when it was read, and telling the store about it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from graffiti_ray.document import Document, Origin, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.identity import is_inside
from graffiti_ray.progress import Progress
from graffiti_ray.sources.folders import why_not_a_post
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from graffiti_ray.sources.sites.finder import SiteFinder
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.intake import Intake, put_documents, source_of
from graffiti_ray.store.labels import Label, bookmark_source
from graffiti_ray.store.records import Record
from graffiti_ray.targets.bookmark_files import bookmark_key
from graffiti_ray.targets.changes import Placed, Target
from graffiti_ray.targets.copies import choose_copy, file_digest
from graffiti_ray.targets.earlier_copies import follow_up
from graffiti_ray.targets.journal import COPIED, Kind, Run
from graffiti_ray.targets.linkding import LinkdingBookmarks, bookmark_place
from graffiti_ray.targets.markdown import MarkdownFiles, is_post


class SourceRead(Struct):
    origin: Origin
    documents: list[Document]
    sound: bool


class Snapshot:
    """Of one bookmark file, one linkding, or any number of Markdown files and folders."""

    def __init__(
        self,
        kind: Kind,
        specs: Sequence[str],
        options: ReadOptions,
        earlier: Sequence[Run],
        output: Path | None = None,
    ) -> None:
        self.skipped: list[Problem] = []
        self.sources: list[SourceRead] = []
        self.target: Target
        self._specs, self._options = list(specs), options
        self._version = 0  # of the reading, once there is one
        self._digests: dict[str, bytes] = {}
        self._earlier = earlier
        origins = [open_source(spec, options).origin for spec in specs]
        common = os.path.commonpath(origin.name for origin in origins) if origins[1:] else None
        origin = Origin("folder", common) if common else origins[0]
        self.run = Run(kind, origin.name, origin, options.chosen_for(origin.name))
        if kind == "linkding":
            self.target = LinkdingBookmarks(specs[0])
        elif kind == "markdown":
            self.target = MarkdownFiles(origin, options)
        else:
            self.run.original_digest = file_digest(Path(origin.name))
            self.target = copy = choose_copy(self.run, earlier, output, options)
            self._specs = [str(copy.original)]
        self.run.destination = self.target.destination

    def read(self, version: int, progress: Progress) -> None:
        """`version` is from before the reading, so that whatever is stored later overrules it."""
        self._version = version
        progress("Reading", None)
        sites = SiteFinder()
        for spec in self._specs:
            # A commit hook names every Markdown file that changed, also a README or a template.
            named = self.run.kind == "markdown" and not Path(spec).is_dir()
            if named and (cause := why_not_a_post(Path(spec), self._options.settings, sites)):
                self.skipped.append(Problem(spec, cause, harmless=True))
                continue
            try:
                self.sources.append(self._read_source(spec))
            except SourceError as error:
                if not named or len(self._specs) == 1:
                    raise
                self.skipped.append(Problem(spec, str(error)))

    def _read_source(self, spec: str) -> SourceRead:
        source, documents = open_source(spec, self._options), []
        for item in source:
            if isinstance(item, Problem):
                self.skipped += [] if item.harmless else [item]
            elif isinstance(item, Document) and self.run.kind != "markdown":
                documents.append(item)
            elif isinstance(item, Document) and item.path and is_post(item.path):
                documents.append(item)
                self._digests[item.path] = file_digest(Path(item.path))
        return SourceRead(source.origin, documents, source.sound)

    def take_in(self, edit: Edit) -> list[Placed]:
        """Store what was read, so that the user's deletions and renames count."""
        placed = self._stored_now(edit) if self._version else list(self._stored_before(edit))
        if self.run.kind in COPIED:
            follow_up(edit, self._earlier, placed, self._version)
        for each in placed if self.run.kind == "linkding" else ():
            # Bookmarks that differ only in tracking parameters are one document.
            sources = self._bookmarks(each.record).keys() - {each.source}
            twins = (label for source in sorted(sources) for label in _present(each.record, source))
            each.carried = [label for label in twins if label.state == "written"]
        return placed

    def _stored_now(self, edit: Edit) -> list[Placed]:
        found: dict[str, tuple[int, str]] = {}
        for read in self.sources:
            intake = Intake(read.origin, self._version, sound=read.sound)
            stored = put_documents(edit, intake, read.documents)
            for (put, _), document in zip(stored, read.documents, strict=True):
                if place := self._place(read.origin, document):
                    found[place] = put.id, source_of(read.origin, document)
        records = {id: edit.record(id) for id, _ in found.values()}
        named = {read.origin.name for read in self.sources}
        copy = self.run.destination.name if self.run.kind in COPIED else None
        return [
            Placed(
                record,
                place,
                copy or source,
                _present(record, source),
                named_alone=place in named,
                file_digest=self._digests.get(place, b""),
            )
            for place, (id, source) in found.items()
            if (record := records[id]) and record.state == "live"
        ]

    def _stored_before(self, view: View) -> Iterator[Placed]:
        """An app that was not read, since that has just been done."""
        for record in view.records():
            for source, id in self._bookmarks(record).items():
                if place := bookmark_place(id, record.url or ""):
                    yield Placed(record, place, source, _present(record, source))

    def _bookmarks(self, record: Record) -> dict[str, str]:
        """The IDs that a document has in this app, by their sources."""
        prefix = bookmark_source(self.run.target, "")
        return {
            source: source.removeprefix(prefix)
            for source, reading in record.readings.items()
            if source.startswith(prefix) and not reading.gone
        }

    def _place(self, origin: Origin, document: Document) -> str | None:
        if self.run.kind == "linkding":
            return bookmark_place(document.extras.get("linkding_id"), document.url or "")
        if self.run.kind in COPIED:
            return bookmark_key(document.url or "")
        # A symbolic link may lead out of the folder.
        return document.path if document.path and is_inside(document.path, origin.name) else None


def _present(record: Record, source: str) -> list[Label]:
    reading = record.readings.get(source)
    return [label for label in reading.labels if label.state != "rejected"] if reading else []
