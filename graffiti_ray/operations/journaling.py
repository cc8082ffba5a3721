"""What apply, undo and export share: the lock on the journal, and closing what a crash left."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from graffiti_ray.files import locked
from graffiti_ray.progress import Notify
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.store.layout import Store
from graffiti_ray.targets.journal import Run
from graffiti_ray.targets.kinds import overlap, reopen
from graffiti_ray.targets.writing import Outcome, Writer


def journal_lock(store: Store, notify: Notify) -> AbstractContextManager[None]:
    """Held while tags are planned or written, but never while a person is asked."""
    waiting = "Waiting for another `apply` on this store."
    return locked(store.path / "apply.lock", lambda: notify(waiting))


def settle(store: Store, runs: Iterable[Run], like: Run) -> None:
    """Close what a crash left open of the runs on the same target. Call it under the lock."""
    for run in runs:
        if not run.settled and run.kind == like.kind and overlap(run.target, like.target):
            target = reopen(run, ReadOptions(store.settings.sources))
            Writer(store.documents, target, run, Outcome()).settle()
