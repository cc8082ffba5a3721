"""Taking a run of `apply` back."""

from pathlib import Path

from graffiti_ray.errors import UsageError
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.store.layout import Store
from graffiti_ray.targets import journal
from graffiti_ray.targets.applying import open_target, overlap
from graffiti_ray.targets.netscape import file_digest
from graffiti_ray.targets.writing import Outcome, Progress, settle, undo_changes


def history(store: Store) -> list[tuple[journal.Run, int]]:
    """Each run, oldest first, and how many of its changes stand."""
    with store.documents.reading() as view:
        return [
            (run, sum(change.state != "undone" for change in journal.changes_of(view, run)))
            for run in journal.runs(view)
        ]


class Undoing:
    def __init__(self, store: Store, spec: str | None, number: int | None) -> None:
        """The run with this number, or else the latest that stands, on `spec` if one is named."""
        standing = [
            run
            for run, changes in history(store)
            if changes and number in (None, run.number) and (not spec or _wrote_to(run, spec))
        ]
        if not standing:
            raise UsageError("There is no such run to undo: `graffiti apply --history` lists them.")
        self.run, self._documents = standing[-1], store.documents
        self._target = open_target(self.run, ReadOptions(store.settings.sources))
        settle(self._documents, self._target, self.run)
        self.changes = []
        with self._documents.reading() as view:
            for change in journal.changes_of(view, self.run):
                record = view.record(change.id)
                if self.run.kind == "markdown" and record and record.path:
                    change.place = record.path  # it may have been renamed since
                if change.state == "done":
                    self.changes.append(change.reversed())

    def carry_out(self, progress: Progress) -> Outcome:
        copy, created = Path(self.run.destination.name), self.run.created_digest
        untouched = bool(created) and created == file_digest(copy)
        outcome = undo_changes(self._documents, self._target, self.run, self.changes, progress)
        if untouched and not outcome.problems:
            copy.unlink()
        return outcome


def _wrote_to(run: journal.Run, spec: str) -> bool:
    if spec.startswith("linkding:"):
        from graffiti_ray.sources.linkding import Linkding

        return run.target == Linkding(spec).origin.name
    name = str(Path(spec).resolve())
    return overlap(run.target, name) or run.destination.name == name
