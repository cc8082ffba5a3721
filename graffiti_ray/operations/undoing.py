"""The runs of `apply`, and taking one back."""

from pathlib import Path

from msgspec import Struct

from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.operations.journaling import journal_lock, settle
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.store.layout import Store
from graffiti_ray.targets import journal
from graffiti_ray.targets.changes import Change
from graffiti_ray.targets.copies import file_digest
from graffiti_ray.targets.journal import Run
from graffiti_ray.targets.kinds import reopen
from graffiti_ray.targets.undoing import backwards, standing, wrote_to
from graffiti_ray.targets.writing import Outcome, Writer


class RunSummary(Struct):
    run: int
    time: str
    documents: int  # whose changes stand
    target: str


class UndoPlan(Struct):
    number: int
    time: str
    changes: list[Change]  # as they will be made: what the run added is removed
    runs: list[Run]


def history(store: Store) -> list[RunSummary]:
    """Oldest first. A run on several targets has a row for each."""
    with store.documents.reading() as view:
        return [
            RunSummary(run.number, run.time, len(standing(view, run)), run.destination.name)
            for run in journal.runs(view)
        ]


def plan_undo(
    store: Store, target: str | None = None, number: int | None = None, *, notify: Notify = silent
) -> UndoPlan:
    """The run with this number, or else the latest that stands, on `target` if one is named."""
    with journal_lock(store, notify):
        with store.documents.reading() as view:
            runs = [run for run in journal.runs(view) if not target or wrote_to(run, target)]
            latest = (r for r in reversed(runs) if number in (None, r.number) and standing(view, r))
            found = next(latest, None)
        if found is None:
            raise UsageError("There is no such run to undo: `graffiti apply --history` lists them.")
        runs = [run for run in runs if run.number == found.number]
        for run in runs:
            settle(store, [run], run)
        with store.documents.reading() as view:
            changes = [change for run in runs for change in backwards(view, run)]
    return UndoPlan(found.number, found.time, changes, runs)


def undo(
    store: Store, plan: UndoPlan, *, progress: Progress = silent, notify: Notify = silent
) -> Outcome:
    """Each place is read again, so that the user's own edits stay."""
    outcome = Outcome(plan.number)
    with journal_lock(store, notify):
        for run in plan.runs:
            with store.documents.reading() as view:
                changes = backwards(view, run)
            copy, problems = Path(run.destination.name), len(outcome.problems)
            untouched = bool(run.created_digest) and run.created_digest == file_digest(copy)
            try:
                target = reopen(run, ReadOptions(store.settings.sources))
                Writer(store.documents, target, run, outcome).undo(changes, progress)
            except SourceError as error:
                outcome.fault = error
                break
            if changes and untouched and len(outcome.problems) == problems:
                copy.unlink()
    return outcome
