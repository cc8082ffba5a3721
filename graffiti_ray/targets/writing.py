"""Carrying changes out and taking them back, so that a crash at any point loses nothing.

Changes go in batches. A batch is noted in the journal before its writes and again after them,
and `settle` finds out about one that was left between the two.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.document import Problem, fold_tag
from graffiti_ray.errors import SourceError
from graffiti_ray.files import remove_drafts
from graffiti_ray.progress import Progress
from graffiti_ray.store.documents import DocumentStore, Edit
from graffiti_ray.targets.changes import Change, Target, UnchangedError, folded
from graffiti_ray.targets.copies import BookmarkCopy, file_digest
from graffiti_ray.targets.journal import COPIED, Run, changes_of, save_change, save_run
from graffiti_ray.targets.labelling import relabel

# A file is looked at again just before its write, but a bookmark only before its batch.
BATCH_SIZES = {"markdown": 200, "linkding": 1}


class Outcome(Struct):
    run: int = 0  # its number in the journal; 0 if nothing was written
    done: int = 0
    problems: list[Problem] = []  # the documents that were left as they are
    fault: SourceError | None = None  # what stopped the run
    notes: list[str] = []  # what else the user should know, in sentences


class Writer:
    def __init__(
        self, documents: DocumentStore, target: Target | None, run: Run, outcome: Outcome
    ) -> None:
        """With no target, nothing can be written, and undoing only makes the store forget."""
        self._documents, self._target, self._run, self._outcome = documents, target, run, outcome

    def write(self, changes: Sequence[Change], progress: Progress) -> None:
        for batch in self._batches(changes, progress):
            self._begin(batch)
            landed: list[Change] = []
            refused: list[Change] = []
            untried = iter(self._units(batch))
            try:
                for unit in untried:
                    (landed if self._try(unit) else refused).extend(unit)
            finally:  # a write that was cut short stays open
                refused += [change for unit in untried for change in unit]
                with self._documents.editing() as edit:
                    self._finish(edit, landed, refused)

    def note_exported(self, changes: Sequence[Change]) -> None:
        """Suggestions that leave as tags must be known when an app hands them back."""
        for change in changes:
            change.state = "done"
        self._begin(changes)

    def undo(self, backwards: Sequence[Change], progress: Progress) -> None:
        """A tag that the user deleted stays rejected."""
        if self._target is None:
            self._outcome.done += len(backwards)
            self._forget(backwards)
            return
        for batch in self._batches(backwards, progress):
            undone: list[Change] = []
            try:
                for unit in self._units(batch):
                    undone += unit if self._try(unit) else []
            finally:
                self._forget(undone)
        self._forget([change for change in backwards if change.is_empty])

    def settle(self) -> None:
        """Find out whether the writes that a crash or a lost answer left open took place."""
        run = self._run
        with self._documents.reading() as view:
            left_open = [change for change in changes_of(view, run) if change.state == "begun"]
        verdicts = [(change, self._has_landed(change)) for change in left_open]
        with self._documents.editing() as edit:
            landed = [change for change, has_landed in verdicts if has_landed]
            self._finish(edit, landed, [change for change, has in verdicts if not has])
            run.settled = True
            save_run(edit, run)

    def _has_landed(self, change: Change) -> bool:
        target = self._target
        if target is None:
            return False
        if change.move:
            return isinstance(target, BookmarkCopy) and target.is_in(
                change.place, change.move.destination
            )
        try:
            tags = target.read_tags(change)
        except UnchangedError:
            return True  # unknown, and Graffiti's tags must not be learnt
        present = folded(tags)
        if change.added:
            landed = not present.isdisjoint(folded(change.added))
        else:
            landed = present.isdisjoint(folded(change.removed))
        if landed and self._run.kind == "linkding":
            # Its rules' tags cannot be told from the user's now: neither learn nor undo them.
            known = folded([*change.before, *change.added])
            self._label_as_written(change, [tag for tag in tags if fold_tag(tag) not in known])
        return landed

    def _batches(self, changes: Sequence[Change], progress: Progress) -> Iterator[list[Change]]:
        """Of the changes that are still due."""
        for folder in self._folders(changes):
            remove_drafts(folder)
        size = BATCH_SIZES.get(self._run.kind) or len(changes) or 1
        for start in range(0, len(changes), size):
            progress("Writing tags", start / len(changes))
            fresh = filter(self._is_fresh, self._units(list(changes[start : start + size])))
            if due := [change for unit in fresh for change in unit if self._is_due(change)]:
                yield due

    def _folders(self, changes: Sequence[Change]) -> set[Path]:
        """Where files are written."""
        if self._run.kind == "markdown":
            return {Path(change.place).parent for change in changes}
        return {Path(self._run.destination.name).parent} if self._run.kind in COPIED else set()

    def _units(self, batch: list[Change]) -> list[list[Change]]:
        """What one write takes."""
        return [batch] if self._run.kind in COPIED else [[change] for change in batch]

    def _is_due(self, change: Change) -> bool:
        assert self._target
        try:
            if change.move:
                self._target.check(change)
            elif not change.file_digest:  # or it is as the diff showed it, or is left
                change.narrow(self._target.read_tags(change))
        except UnchangedError as error:
            self._outcome.problems.append(Problem(change.name, str(error)))
            return False
        return not change.is_empty

    def _is_fresh(self, unit: list[Change]) -> bool:
        """Whether its file is still the one that the diff was made for."""
        target, change = self._target, unit[0]
        if isinstance(target, BookmarkCopy):
            cause = target.why_stale()
        else:
            same = not change.file_digest or change.file_digest == file_digest(Path(change.place))
            cause = None if same else "it has changed since the diff was made"
        if cause:
            self._leave(unit, cause)
        return not cause

    def _leave(self, unit: list[Change], cause: str) -> None:
        where = self._run.destination.name if self._run.kind in COPIED else unit[0].name
        self._outcome.problems.append(Problem(where, cause))

    def _try(self, unit: list[Change]) -> bool:
        assert self._target
        if not self._is_fresh(unit):
            return False
        try:
            stored = self._target.write(unit) or {}
        except UnchangedError as error:
            self._leave(unit, str(error))
            return False
        for change in unit if stored else ():
            self._take_rule_tags(change, stored[change.place])
        self._outcome.done += sum(not change.is_empty for change in unit)
        return True

    def _take_rule_tags(self, change: Change, stored: list[str]) -> None:
        """Make the change say what did happen, where the target added tags by its own rules."""
        sent, removed = folded(change.after), {fold_tag(tag): tag for tag in change.removed}
        extra = [tag for tag in stored if fold_tag(tag) not in sent]
        back = [removed[fold_tag(tag)] for tag in extra if fold_tag(tag) in removed]
        new = [tag for tag in extra if fold_tag(tag) not in removed]
        for tag in back:
            del change.removed[tag]
        change.added = change.added | dict.fromkeys(new, "written")
        self._label_as_written(change, extra)
        rules, notes = "linkding's auto-tagging rules", self._outcome.notes
        if new:
            notes.append(f"{rules} also gave {change.name}: {', '.join(new)}.")
        if back:
            notes.append(
                f"{rules} put {', '.join(back)} back on {change.name}:"
                " change the rule, then delete the tag there."
            )

    def _label_as_written(self, change: Change, tags: list[str]) -> None:
        if tags:
            with self._documents.editing() as edit:
                relabel(edit, replace(change, added=dict.fromkeys(tags, "written"), removed={}))

    def _begin(self, changes: Sequence[Change]) -> None:
        run = self._run
        run.time = run.time or datetime.now().astimezone().isoformat(" ", "minutes")
        with self._documents.editing() as edit:
            save_run(edit, run)
            for change in changes:
                relabel(edit, change)
                save_change(edit, run, change)

    def _finish(self, edit: Edit, landed: Sequence[Change], refused: Sequence[Change]) -> None:
        for change in landed:
            change.state = "undone" if change.is_empty else "done"
            save_change(edit, self._run, change)
        for change in refused:
            change.state = "undone"
            save_change(edit, self._run, change)
            relabel(edit, change.reversed(), never_arrived=True)

    def _forget(self, backwards: Sequence[Change]) -> None:
        unused = self._run.kind == "export"  # undoing one says that it was not imported
        with self._documents.editing() as edit:
            for change in backwards:
                relabel(edit, change, keep_rejected=True, never_arrived=unused)
                save_change(edit, self._run, replace(change.reversed(), state="undone", heads=None))
