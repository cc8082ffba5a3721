"""Which changes take a run of `apply` back."""

from pathlib import Path

from graffiti_ray.identity import path_of
from graffiti_ray.sources.linkding import Linkding
from graffiti_ray.store.documents import View
from graffiti_ray.targets import journal
from graffiti_ray.targets.changes import Change
from graffiti_ray.targets.journal import Run
from graffiti_ray.targets.kinds import overlap


def standing(view: View, run: Run) -> list[Change]:
    return [change for change in journal.changes_of(view, run) if change.state != "undone"]


def backwards(view: View, run: Run) -> list[Change]:
    """For the very files and bookmarks that the run wrote, under the names that they have now."""
    changes = [change.reversed() for change in standing(view, run)]
    for change in changes if run.kind == "markdown" else ():
        if found := view.trace(change.id, change.source):
            change.place = change.name = path_of(found[1])
    return changes


def wrote_to(run: Run, spec: str) -> bool:
    if spec.startswith("linkding:"):
        return run.target == Linkding(spec).origin.name
    name = str(Path(spec).resolve())
    return overlap(run.target, name) or run.destination.name == name
