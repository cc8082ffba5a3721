"""One run of `apply`: read the target, plan, and once that is confirmed, write."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from graffiti_ray.document import Document, Problem, fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.sources.files import GZIP_MAGIC, ZIP_MAGIC, SourceFile
from graffiti_ray.sources.formats import recognise
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.intake import Intake, label_source, put_documents
from graffiti_ray.store.labels import Label, set_label
from graffiti_ray.store.layout import Store
from graffiti_ray.store.records import Record
from graffiti_ray.store.remembered_options import as_added, remember
from graffiti_ray.targets import journal
from graffiti_ray.targets.changes import Change, Target
from graffiti_ray.targets.journal import Kind, Run
from graffiti_ray.targets.linkding import LinkdingBookmarks
from graffiti_ray.targets.markdown import MarkdownFiles, is_post
from graffiti_ray.targets.netscape import BookmarkCopy, file_digest
from graffiti_ray.targets.planning import Planner, Policy
from graffiti_ray.targets.writing import Outcome, Progress, settle, write_changes


class _Rehearsed(Exception):
    """Ends a transaction without committing it."""


def target_kind(spec: str, options: ReadOptions) -> Kind:
    if spec.startswith("linkding:"):
        return "linkding"
    path = Path(spec)
    if open_source(spec, options).origin.kind == "once":
        raise UsageError("Tags cannot be written to a pipe: name a file, a folder or linkding:URL.")
    if path.is_dir() or is_post(spec):
        return "markdown"
    file = SourceFile.at(path, options)
    if not file.head.startswith((GZIP_MAGIC, *ZIP_MAGIC)) and recognise(file) == "netscape":
        return "netscape"
    raise UsageError(
        f"Tags can be written to Markdown, bookmark HTML or linkding, and {spec} is none of"
        " these: use `graffiti export --suggest` instead."
    )


def open_target(run: Run, options: ReadOptions) -> Target | None:
    """Where an earlier run wrote. None if that is out of reach, like an export."""
    if run.kind == "linkding":
        return LinkdingBookmarks(run.target)
    if run.kind == "markdown":
        return MarkdownFiles(run.destination, replace(options, as_added=run.as_added))
    copy = Path(run.destination.name)
    return BookmarkCopy(copy, copy, options) if run.kind == "netscape" and copy.is_file() else None


class Applying:
    def __init__(
        self, store: Store, spec: str, options: ReadOptions, output: Path | None = None
    ) -> None:
        self.problems: list[Problem] = []
        self._store, self._documents = store, store.documents
        self._items: list[Document] = []
        self._earlier: Run | None = None  # that tagged an older export
        kind = target_kind(spec, options)
        if output and kind != "netscape":
            raise UsageError("--output is only for the copy of a bookmark file.")
        origin = open_source(spec, options).origin
        with self._documents.reading() as view:
            runs = journal.runs(view)
        self._options = replace(options, as_added=as_added(store))
        self.run = Run(kind, origin.name, origin, self._options.chosen_for(origin.name))
        earlier = [run for run in runs if run.kind == kind and overlap(run.target, origin.name)]
        if earlier:
            settle(self._documents, open_target(earlier[-1], options), earlier[-1])
        self._spec, self._creates = spec, False
        self.target: Target
        if kind == "netscape":
            # Browsers put the date in an export's name, so any earlier one may be its forerunner.
            earlier = earlier or [run for run in runs if run.kind in ("netscape", "export")]
            self.target = self._copy(Path(origin.name), output, earlier[-1] if earlier else None)
        else:
            self.target = (
                LinkdingBookmarks(spec)
                if kind == "linkding"
                else MarkdownFiles(origin, self._options)
            )
        self.run.destination = self.target.destination
        self._intake = Intake(open_source(self._spec, options).origin, 0)

    def _copy(self, original: Path, output: Path | None, last: Run | None) -> BookmarkCopy:
        """Goes on with the last copy of this very export, and never overwrites any other file."""
        self.run.original_digest = file_digest(original)
        output = output and output.resolve()
        if last and Path(last.destination.name).is_file():
            copy = Path(last.destination.name)
            same = (last.target, last.original_digest) == (str(original), self.run.original_digest)
            if same and output in (None, copy):
                self._spec = str(copy)
                return BookmarkCopy(copy, copy, self._options)
        if output and output.exists():
            raise UsageError(f"{output} exists already: remove it, or name another --output.")
        numbers = ("" if number == 1 else f"-{number}" for number in count(1))
        names = (original.with_stem(f"{original.stem}-tagged{number}") for number in numbers)
        self._earlier, self._creates = last, True
        copy = output or next(name for name in names if not name.exists())
        return BookmarkCopy(original, copy, self._options)

    def plan(self, policy: Policy, *, just_added: bool = False) -> Planner:
        """Changes nothing. With `just_added`, the store already knows what an app holds."""
        if just_added and self.run.kind == "linkding":
            with self._documents.reading() as view:
                readings = ((r, r.readings.get(self.run.target)) for r in view.records())
                held = [r for r, reading in readings if reading and not reading.gone]
                return self._planned(view, policy, held, {})
        self._intake = replace(self._intake, version=self._documents.next_version())
        for item in open_source(self._spec, self._options):
            if isinstance(item, Problem) and not item.harmless:
                self.problems.append(item)
            elif isinstance(item, Document) and (self.run.kind != "markdown" or is_post(item.path)):
                self._items.append(item)
        with suppress(_Rehearsed), self._documents.editing() as edit:
            planner = self._planned(edit, policy, *self._take_in(edit))
            raise _Rehearsed
        return planner

    def carry_out(self, changes: list[Change], progress: Progress) -> Outcome:
        with self._documents.editing() as edit:
            records, _ = self._take_in(edit)
        remember(self._store, self._intake.origin, self._options)
        # New documents get other IDs than in the rehearsal if another command added some since.
        ids = {self.target.place(record): record.id for record in records}
        for change in changes:
            change.id = ids.get(change.place, change.id)
        outcome = write_changes(self._documents, self.target, self.run, changes, progress)
        if self._creates and outcome.done:
            self.run.created_digest = file_digest(Path(self.run.destination.name))
            with self._documents.editing() as edit:
                journal.save_run(edit, self.run)
        return outcome

    def _take_in(self, edit: Edit) -> tuple[list[Record], dict[int, list[Label]]]:
        """Store what the target holds now, so that the user's deletions and renames count."""
        stored = put_documents(edit, self._intake, self._items)
        records = {record.id: record for record, _ in stored if record.state == "live"}
        paths: dict[int, set[str | None]] = {}
        for (record, _), item in zip(stored, self._items, strict=True):
            paths.setdefault(record.id, set()).add(item.path)
        # Files that claim one URL are one document, and there is no telling which to tag.
        for id in [id for id in records if len(paths[id]) > 1]:
            twins = Problem(records.pop(id).name, "is the URL of several files", harmless=True)
            self.problems += [] if twins in self.problems else [twins]
        return list(records.values()), self._follow_up(edit, list(records.values()))

    def _follow_up(self, edit: Edit, records: list[Record]) -> dict[int, list[Label]]:
        """What became of the last copy's tags that this newer export lacks.

        If it has any of them, that copy was imported and the user deleted the others.
        If not, they are still to be delivered.
        """
        if self._earlier is None:
            return {}
        source, missing, imported = self._earlier.destination.name, {}, False
        for record in records:
            shown = {fold_tag(label.tag) for label in self._present(record)}
            labels = record.readings[source].labels if source in record.readings else []
            written = [label for label in labels if label.state == "written"]
            missing[record.id] = [label for label in written if fold_tag(label.tag) not in shown]
            imported = imported or len(missing[record.id]) < len(written)
        if not imported and (self._earlier.kind == "export" or Path(source).is_file()):
            return missing
        for record in records if imported else ():
            for label in missing[record.id]:
                set_label(record.readings, source, label.tag, "rejected", self._intake.version)
                edit.save(record)
        return {}

    def _present(self, record: Record) -> list[Label]:
        reading = record.readings.get(label_source(self._intake.origin, record.path))
        return [label for label in reading.labels if label.state != "rejected"] if reading else []

    def _planned(
        self, view: View, policy: Policy, records: list[Record], carried: dict[int, list[Label]]
    ) -> Planner:
        planner = Planner(view, policy, self.target.spell)
        for record in records:
            if place := self.target.place(record):
                planner.consider(
                    view, record, place, self._present(record), carried.get(record.id, ())
                )
        return planner


def overlap(one: str, other: str) -> bool:
    return Path(one).is_relative_to(other) or Path(other).is_relative_to(one)
