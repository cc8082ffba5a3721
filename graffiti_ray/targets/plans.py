"""What a run of `apply` would change. A plan holds no lock, so it may wait for an answer."""

from collections.abc import Callable, Collection
from contextlib import suppress
from hashlib import sha256
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import replace

from graffiti_ray.document import Problem
from graffiti_ray.models.suggestion import Suggestion
from graffiti_ray.progress import Progress
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.store.documents import DocumentStore, Edit
from graffiti_ray.store.records import Record
from graffiti_ray.targets.changes import Change, UnchangedError
from graffiti_ray.targets.copies import BookmarkCopy
from graffiti_ray.targets.planning import Planner, Policy, Suggest
from graffiti_ray.targets.refiling import Fit, Refiler
from graffiti_ray.targets.snapshot import Snapshot


class TargetPlan(Struct):
    snapshot: Snapshot
    decisions: dict[str, set[tuple[str, str]]]  # by place: those that the changes rest on
    changes: list[Change] = []
    refused: list[Problem] = []  # the documents that need a change and cannot take it
    unsure: int = 0
    near_misses: list[Suggestion] = []
    unspellable: set[str] = set()

    def take_in(self, edit: Edit) -> tuple[list[Change], list[Problem]]:
        """Store what the target held. Returns the changes that still hold, and the others."""
        placed = {each.place: each for each in self.snapshot.take_in(edit)}
        changes, stale = [], []
        for change in self.changes:
            each = placed.get(change.place)
            if each and _decisions(each.record) == self.decisions[change.place]:
                # A new document gets another ID than in the plan if more were added since.
                changes.append(replace(change, id=each.record.id, source=each.source))
            else:
                stale.append(
                    Problem(change.name, "it was reviewed or removed since the diff was made")
                )
        return changes, stale


class Plan(Struct):
    parts: list[TargetPlan]
    options: ReadOptions

    @property
    def changes(self) -> list[Change]:
        return [change for part in self.parts for change in part.changes]

    @property
    def destinations(self) -> list[str]:
        """The folders, copies and apps that would change."""
        return [part.snapshot.run.destination.name for part in self.parts if part.changes]

    @property
    def unsure(self) -> int:
        """How many documents stay untagged, or loose, for want of a sure suggestion."""
        return sum(part.unsure for part in self.parts)

    @property
    def near_misses(self) -> list[Suggestion]:
        return [miss for part in self.parts for miss in part.near_misses]

    @property
    def unspellable(self) -> list[str]:
        """The tags that were left out because a target cannot hold them."""
        return sorted({tag for part in self.parts for tag in part.unspellable})

    @property
    def skipped(self) -> list[Problem]:
        """What could not be read."""
        return [problem for part in self.parts for problem in part.snapshot.skipped]

    @property
    def refused(self) -> list[Problem]:
        return [problem for part in self.parts for problem in part.refused]

    @property
    def digest(self) -> str:
        """Equal for two plans that would make the same changes to the same files."""
        changes = [
            (c.place, c.file_digest, c.before, c.after, c.reviewed, c.move and c.move.destination)
            for c in self.changes
        ]
        originals = [part.snapshot.run.original_digest for part in self.parts]
        return sha256(msgpack.encode((self.destinations, originals, changes))).hexdigest()

    def only(self, places: Collection[str]) -> Plan:
        chosen = set(places)
        return self._keeping(lambda change: change if change.place in chosen else None)

    def reviewed(self) -> Plan:
        """Only what a person decided."""
        return self._keeping(Change.reviewed_part)

    def _keeping(self, part_of: Callable[[Change], Change | None]) -> Plan:
        def kept(changes: list[Change]) -> list[Change]:
            return [change for change in map(part_of, changes) if change and not change.is_empty]

        parts = [replace(part, changes=kept(part.changes)) for part in self.parts]
        return replace(self, parts=parts)


class _RolledBack(Exception):
    """Ends a transaction without committing it."""


def plan_target(
    documents: DocumentStore,
    snapshot: Snapshot,
    policy: Policy,
    suggest: Suggest,
    fit: Fit,
    progress: Progress,
) -> TargetPlan:
    """Plans on the store as it will be once the target is taken in, and leaves it as it is."""
    target, refiler = snapshot.target, None
    with suppress(_RolledBack), documents.editing() as edit:
        placed = snapshot.take_in(edit)
        planner = Planner(edit, policy, target.spell)
        if policy.refile and isinstance(target, BookmarkCopy):
            refiler = Refiler(edit, policy, target, placed)
        for each in () if refiler else placed:
            planner.consider(edit, each)
        raise _RolledBack
    changes = refiler.changes(fit, progress) if refiler else planner.changes(suggest, progress)
    changed = {change.place for change in changes}
    decisions = {each.place: _decisions(each.record) for each in placed if each.place in changed}
    unsure = (refiler or planner).unsure
    plan = TargetPlan(snapshot, decisions, [], [], unsure, planner.near_misses, planner.unspellable)
    for number, change in enumerate(changes):
        progress("Checking the changes", number / len(changes))
        try:
            if snapshot.run.kind != "linkding":  # whose list has just told
                change.narrow(target.read_tags(change))
            if not change.is_empty:
                target.check(change)
                plan.changes.append(change)
        except UnchangedError as error:
            plan.refused.append(Problem(change.name, str(error)))
    return plan


def _decisions(record: Record) -> set[tuple[str, str]]:
    labels = record.labels().items()
    return {(tag, label.state) for tag, label in labels if label.state in ("accepted", "rejected")}


def diff_entry(change: Change) -> dict[str, Any]:
    """A line of `apply --json`."""
    entry: dict[str, Any] = {
        "document": change.name,
        "tags": change.before,
        "add": list(change.added),
        "remove": list(change.removed),
        "scores": change.unreviewed,
        "reviewed": change.reviewed,
    }
    if move := change.move:
        entry["move"] = {"from": move.origin, "to": move.destination, "score": move.score}
    return entry
