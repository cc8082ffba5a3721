"""What a target held when it was read, and telling the store about it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from graffiti_ray.document import Document, Origin, Problem, fold_tag
from graffiti_ray.errors import SourceError
from graffiti_ray.progress import Progress
from graffiti_ray.sources.folders import why_not_a_post
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from graffiti_ray.sources.sites.finder import SiteFinder
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.intake import Intake, label_source, put_documents
from graffiti_ray.store.labels import Label
from graffiti_ray.store.records import Record
from graffiti_ray.targets.bookmark_files import bookmark_key
from graffiti_ray.targets.changes import Placed, Target
from graffiti_ray.targets.copies import BookmarkCopy, choose_copy, file_digest
from graffiti_ray.targets.earlier_copies import follow_up
from graffiti_ray.targets.journal import COPIED, Kind, Run
from graffiti_ray.targets.linkding import LinkdingBookmarks, bookmark_place
from graffiti_ray.targets.markdown import MarkdownFiles, is_post


class SourceRead(Struct):
    origin: Origin
    documents: list[Document]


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
        self._specs, self._options, self._version = list(specs), options, 0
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
            self.target = self._copy(earlier, output)
        self.run.destination = self.target.destination

    def _copy(self, earlier: Sequence[Run], output: Path | None) -> BookmarkCopy:
        run = self.run
        run.original_digest = file_digest(Path(run.target))
        copy = choose_copy(run, earlier, output, self._options)
        self._specs = [str(copy.original)]
        return copy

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
        return SourceRead(source.origin, documents)

    def take_in(self, edit: Edit) -> list[Placed]:
        """Store what was read, so that the user's deletions and renames count."""
        if not self._version:
            return list(self._as_stored(edit))
        found: dict[str, tuple[Origin, Document, int]] = {}
        records: dict[int, Record] = {}
        for source in self.sources:
            origin, documents = source.origin, source.documents
            stored = put_documents(edit, Intake(origin, self._version), documents)
            for (record, _), document in zip(stored, documents, strict=True):
                if record.state == "live" and (place := self._place(origin, document)):
                    records[record.id] = record
                    if place not in found or origin.name == place:
                        found[place] = origin, document, record.id
        placed = [
            Placed(
                records[id],
                place,
                label_source(origin, document.path)
                if self.run.kind == "markdown"
                else self.run.destination.name,
                _labels_at(records[id], origin, document),
                named_alone=origin.name == place,
                file_digest=self._digests.get(place, b""),
            )
            for place, (origin, document, id) in found.items()
        ]
        if self.run.kind in COPIED:
            follow_up(edit, self._earlier, placed, self._version)
        return placed

    def _as_stored(self, view: View) -> Iterator[Placed]:
        """An app that was not read, since that has just been done."""
        source = self.run.target
        for record in view.records():
            reading = record.readings.get(source)
            place = bookmark_place(record.extras.get("linkding_id"), record.url or "")
            if reading and place and not reading.gone:
                yield Placed(
                    record, place, source, [x for x in reading.labels if x.state != "rejected"]
                )

    def _place(self, origin: Origin, document: Document) -> str | None:
        if self.run.kind == "linkding":
            return bookmark_place(document.extras.get("linkding_id"), document.url or "")
        if self.run.kind in COPIED:
            return bookmark_key(document.url or "")
        # A symbolic link may lead out of the folder.
        inside = f"{document.path}/".startswith(origin.name.rstrip("/") + "/")
        return document.path if inside else None


def _labels_at(record: Record, origin: Origin, document: Document) -> list[Label]:
    """One document may be several bookmarks of linkding, each with its own tags."""
    reading = record.readings.get(label_source(origin, document.path))
    labels = [label for label in reading.labels if label.state != "rejected"] if reading else []
    if origin.kind != "app":
        return labels
    own = set(map(fold_tag, document.tags))
    return [label for label in labels if fold_tag(label.tag) in own]
