"""What each run of `apply` changed. It lives beside the labels and commits with them."""

from typing import Literal

from msgspec import Struct, field

from graffiti_ray.document import Origin, fold_tag
from graffiti_ray.sources.folder_options import FolderOptions
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.intake import label_source
from graffiti_ray.store.labels import set_label, written_form
from graffiti_ray.store.subtables import Subtable
from graffiti_ray.targets.changes import Change, folded

Kind = Literal["markdown", "netscape", "linkding", "export"]


class Run(Struct, omit_defaults=True):
    kind: Kind
    target: str  # what the user named
    destination: Origin
    as_added: FolderOptions = field(
        default_factory=FolderOptions
    )  # which field each post has its tags in
    number: int = 0
    time: str = ""
    # For a copy: the digest of its original, and its own if this run created it.
    original_digest: bytes = b""
    created_digest: bytes = b""


RUNS = Subtable("run", Run)
CHANGES = Subtable("change", Change)


def runs(view: View) -> list[Run]:
    """Oldest first."""
    return [run for _, run in RUNS.items(view)]


def changes_of(view: View, run: Run) -> list[Change]:
    return [change for _, change in CHANGES.items(view, pack_id(run.number))]


def save_run(edit: Edit, run: Run) -> None:
    if not run.number:
        run.number = edit.value("runs", int, 0) + 1
        edit.set_value("runs", run.number)
    RUNS.put(edit, pack_id(run.number), run)


def save_change(edit: Edit, run: Run, change: Change) -> None:
    CHANGES.put(edit, pack_id(run.number) + pack_id(change.id), change)


def relabel(
    edit: Edit,
    destination: Origin,
    change: Change,
    *,
    keep_rejected: bool = False,
    never_arrived: bool = False,
) -> None:
    """Tell the store that this is Graffiti's doing, or the next reading would credit the user.

    With `never_arrived`, no copy can have the removed tags, so they are the user's to give again.
    """
    record = edit.record(change.id)
    if record is None or record.state == "removed":
        return
    source, version = label_source(destination, record.path), edit.next_version()
    labels = record.readings[source].labels if source in record.readings else []
    kept = folded(label.tag for label in labels if keep_rejected and label.state == "rejected")
    for tag in change.removed:
        if fold_tag(tag) not in kept:
            set_label(record.readings, source, tag, None, version)
    for tag, state in change.added.items():
        set_label(record.readings, source, tag, state, version)
    if never_arrived:
        record.written = sorted(set(record.written) - set(map(written_form, change.removed)))
    readings = record.readings.values()
    record.note_written(x.tag for each in readings for x in each.labels if x.state == "written")
    edit.save(record)
