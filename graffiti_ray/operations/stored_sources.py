"""Applying for a client that may name no path or host: only what the store has is in reach."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from graffiti_ray.errors import UsageError
from graffiti_ray.operations import applying, undoing
from graffiti_ray.operations.applying import HOW_TO_IMPORT, writable_sources
from graffiti_ray.store.layout import Store
from graffiti_ray.targets import journal
from graffiti_ray.targets.planning import Policy
from graffiti_ray.targets.plans import Plan
from graffiti_ray.targets.undoing import standing, wrote_to
from graffiti_ray.targets.writing import Outcome

if TYPE_CHECKING:
    from graffiti_ray.operations.tagger import Tagger


class StoredRun(Struct):
    run: int
    time: str
    documents: int  # whose changes stand
    target: str | None  # None for an export
    importing: str | None  # for a tagged copy that is still there, how to import it


def plan_source(store: Store, source: str, tagger: Tagger | None) -> Plan:
    """With no model, only what a person decided."""
    if all(source != known.name for known in writable_sources(store)):
        raise UsageError("That is not one of the store's sources that can take tags.")
    return applying.plan(store, [source], Policy(accepted_only=not tagger), tagger=tagger)


def stored_runs(store: Store) -> list[StoredRun]:
    """Those that stand and touched only the store's own sources, latest first."""
    sources = writable_sources(store)
    with store.documents.reading() as view:
        runs = journal.runs(view)
        foreign = {
            run.number
            for run in runs
            if run.kind != "export" and not any(wrote_to(run, each.name) for each in sources)
        }
        listed = (_listed(r, len(standing(view, r))) for r in runs if r.number not in foreign)
        return [run for run in listed if run.documents][::-1]


def undo_run(store: Store, number: int) -> Outcome:
    if all(run.run != number for run in stored_runs(store)):
        raise UsageError(f"There is no run {number} to undo on this store's sources.")
    return undoing.undo(store, undoing.plan_undo(store, number=number))


def tagged_copy(store: Store, target: str) -> Path:
    if not any(run.target == target and run.importing for run in stored_runs(store)):
        raise UsageError("That is not a tagged copy of one of the store's sources.")
    return Path(target)


def _listed(run: journal.Run, documents: int) -> StoredRun:
    target, importing = Path(run.destination.name), None
    if run.kind in journal.COPIED and target.is_file():
        importing = HOW_TO_IMPORT[run.kind].format(copy=target.name)
    name = None if run.kind == "export" else run.destination.name
    return StoredRun(run.number, run.time, documents, name, importing)
