"""Keeping the store's labels in step with what `apply` writes and takes out."""

from graffiti_ray.document import fold_tag
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.labels import REVIEW, set_label, written_form
from graffiti_ray.store.records import Record
from graffiti_ray.targets.changes import Change, folded


def relabel(
    edit: Edit,
    change: Change,
    *,
    keep_rejected: bool = False,
    never_arrived: bool = False,
) -> None:
    """Tell the store that this is Graffiti's doing, or the next reading would credit the user.

    With `never_arrived`, no copy can have the removed tags, so they are the user's to give again.
    """
    if not (found := edit.trace(change.id, change.source)):
        return
    (record, source), version = found, edit.next_version()
    labels = record.readings[source].labels if source in record.readings else []
    kept = folded(label.tag for label in labels if keep_rejected and label.state == "rejected")
    for tag in change.removed:
        if fold_tag(tag) not in kept:
            set_label(record.readings, source, tag, None, version)
    rejected = folded(taken_off(edit, record))
    for tag, state in change.added.items():
        # Putting a rejected tag back is no act of a person, so the rejection still holds.
        set_label(record.readings, source, tag, None, version)
        set_label(record.readings, source, tag, state, 0 if fold_tag(tag) in rejected else version)
    if never_arrived:
        record.written = sorted(set(record.written) - set(map(written_form, change.removed)))
    readings = record.readings.values()
    record.note_written(x.tag for each in readings for x in each.labels if x.state == "written")
    if change.move and not never_arrived:  # --folders-as-tags would learn the folders' names
        record.note_written(set(change.move.destination) - set(change.move.origin))
    edit.save(record)


def taken_off(view: View, record: Record) -> list[str]:
    """The tags that a person rejected in Graffiti, knowing that `apply` would take them out."""
    if REVIEW not in record.readings:
        return []
    holding, since = record.labels(), view.upgraded_at()
    return [
        label.tag
        for label in record.readings[REVIEW].labels
        if label.state == "rejected" == holding[fold_tag(label.tag)].state and label.version > since
    ]
