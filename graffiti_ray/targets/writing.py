"""Carrying changes out and taking them back, so that a crash at any point loses nothing."""

from collections.abc import Callable, Sequence
from datetime import datetime

from msgspec import Struct

from graffiti_ray.document import Origin, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.store.documents import DocumentStore
from graffiti_ray.targets.changes import Change, Target, UnchangedError, folded
from graffiti_ray.targets.journal import Run, changes_of, relabel, save_change, save_run

Progress = Callable[[str, float | None], None]


class Outcome(Struct):
    done: int = 0
    problems: list[Problem] = []
    fault: SourceError | None = None  # what stopped the run


def write_changes(
    documents: DocumentStore,
    target: Target,
    run: Run,
    changes: Sequence[Change],
    progress: Progress,
) -> Outcome:
    def write(batch: list[Change]) -> None:
        _begin(documents, run, batch)
        try:
            target.write(batch)
        except UnchangedError:
            _finish(documents, run, batch, landed=False)
            raise
        _finish(documents, run, batch, landed=True)

    return _each_batch(target, changes, write, progress)


def note_exported(documents: DocumentStore, changes: Sequence[Change], destination: str) -> Run:
    """Suggestions that leave as tags must be known when an app hands them back."""
    run = Run("export", destination, Origin("file", f"export:{destination}"))
    for change in changes:
        change.state = "done"
    _begin(documents, run, changes)
    return run


def _begin(documents: DocumentStore, run: Run, changes: Sequence[Change]) -> None:
    run.time = run.time or datetime.now().astimezone().isoformat(" ", "minutes")
    with documents.editing() as edit:
        save_run(edit, run)
        for change in changes:
            relabel(edit, run.destination, change)
            save_change(edit, run, change)


def _finish(documents: DocumentStore, run: Run, changes: Sequence[Change], *, landed: bool) -> None:
    with documents.editing() as edit:
        for change in changes:
            change.state = "done" if landed else "undone"
            save_change(edit, run, change)
            if not landed:
                relabel(edit, run.destination, change.reversed(), never_arrived=True)


def settle(documents: DocumentStore, target: Target | None, run: Run) -> None:
    """Find out whether the writes that a crash or a lost answer left open took place."""
    with documents.reading() as view:
        open_changes = [change for change in changes_of(view, run) if change.state == "begun"]
    verdicts: dict[bool, list[Change]] = {True: [], False: []}
    for change in open_changes:
        try:
            present = folded(target.read_tags(change) if target else change.before)
        except UnchangedError:
            verdicts[True].append(change)  # unknown, and Graffiti's tags must not be learnt
            continue
        if change.added:
            verdicts[not present.isdisjoint(folded(change.added))].append(change)
        else:
            verdicts[present.isdisjoint(folded(change.removed))].append(change)
    for landed, changes in verdicts.items():
        if changes:
            _finish(documents, run, changes, landed=landed)


def undo_changes(
    documents: DocumentStore,
    target: Target | None,
    run: Run,
    backwards: Sequence[Change],
    progress: Progress,
) -> Outcome:
    """With no target, only the store forgets. A tag that the user deleted stays rejected."""
    unused = run.kind == "export"  # undoing one says that it was not imported

    def forget(batch: Sequence[Change]) -> None:
        with documents.editing() as edit:
            for change in batch:
                relabel(edit, run.destination, change, keep_rejected=True, never_arrived=unused)
                undone = change.reversed()
                undone.state, undone.heads = "undone", None
                save_change(edit, run, undone)

    if target is None:
        forget(backwards)
        return Outcome(len(backwards))

    def write(batch: list[Change]) -> None:
        target.write(batch)
        forget(batch)

    outcome = _each_batch(target, backwards, write, progress)
    forget([change for change in backwards if not change.added and not change.removed])
    return outcome


def _each_batch(
    target: Target,
    changes: Sequence[Change],
    write: Callable[[list[Change]], None],
    progress: Progress,
) -> Outcome:
    outcome = Outcome()
    batches = [changes] if target.all_at_once else [[change] for change in changes]
    try:
        for number, batch in enumerate(batches):
            progress("Writing tags", number / len(batches))
            due = [change for change in batch if _is_due(target, change, outcome)]
            try:
                if due:
                    write(due)
                    outcome.done += len(due)
            except UnchangedError as error:
                outcome.problems += [Problem(change.name, str(error)) for change in due]
    except SourceError as error:
        outcome.fault = error
    return outcome


def _is_due(target: Target, change: Change, outcome: Outcome) -> bool:
    try:
        change.narrow(target.read_tags(change))
    except UnchangedError as error:
        outcome.problems.append(Problem(change.name, str(error)))
        return False
    return bool(change.added or change.removed)
