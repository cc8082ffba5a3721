"""What became of the tags that went to earlier copies and exports of a user's bookmarks."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from graffiti_ray.document import fold_tag
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.labels import Label, set_label
from graffiti_ray.targets.changes import Placed
from graffiti_ray.targets.journal import COPIED, Run


def follow_up(edit: Edit, runs: Sequence[Run], placed: Sequence[Placed], version: int) -> None:
    """If a bookmark file has any of a copy's tags, that copy was imported and the user deleted
    the others. If it has none, they are still to be delivered.

    Browsers put the date in an export's name, so any earlier one may be this file's forerunner.
    """
    newest_first = (run for run in reversed(runs) if run.kind in (*COPIED, "export"))
    kinds = {run.destination.name: run.kind for run in newest_first}
    written: dict[str, list[tuple[Placed, Label]]] = defaultdict(list)
    for each in placed:
        for copy in each.record.readings.keys() & kinds.keys() - {each.source}:
            labels = each.record.readings[copy].labels
            written[copy] += [(each, label) for label in labels if label.state == "written"]
    in_a_later_copy: set[tuple[str, str]] = set()
    for copy, kind in kinds.items():
        missing, imported = [], False
        for each, label in written[copy]:
            tag = fold_tag(label.tag)
            found = next((x for x in each.present if fold_tag(x.tag) == tag), None)
            if (each.place, tag) not in in_a_later_copy:
                missing += [] if found else [(each, label)]
                # One that Graffiti wrote to this very file has a version, and proves no import.
                imported |= found is not None and (found.state != "written" or not found.version)
            in_a_later_copy.add((each.place, tag))
        is_waiting = kind == "export" or Path(copy).is_file()
        for each, label in missing:
            if imported:
                set_label(each.record.readings, copy, label.tag, "rejected", version)
                edit.save(each.record)
            elif is_waiting:
                each.carried.append(label)
