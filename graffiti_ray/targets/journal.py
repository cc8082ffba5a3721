"""What each run of `apply` changed. It lives beside the labels and commits with them."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from msgspec import Struct, msgpack

from graffiti_ray.document import Origin, fold_tag
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.intake import label_source
from graffiti_ray.store.labels import set_label
from graffiti_ray.targets.changes import Change, folded

Kind = Literal["markdown", "netscape", "linkding", "export"]


class Run(Struct, omit_defaults=True):
    kind: Kind
    target: str  # what the user named
    destination: Origin
    tag_field: str | None = None
    number: int = 0
    time: str = ""
    # For a copy: the digest of its original, and its own if this run created it.
    original_digest: bytes = b""
    created_digest: bytes = b""


def _under(view: View, prefix: str) -> Iterator[bytes]:
    cursor, start = view.txn.cursor(view.tables["values"]), prefix.encode()
    entries = cursor if cursor.set_range(start) else ()
    return (value for _, value in takewhile(lambda entry: entry[0].startswith(start), entries))


def runs(view: View) -> list[Run]:
    """Oldest first."""
    return [msgpack.decode(value, type=Run) for value in _under(view, "run/")]


def changes_of(view: View, run: Run) -> list[Change]:
    return [msgpack.decode(value, type=Change) for value in _under(view, f"change/{run.number}/")]


def save_run(edit: Edit, run: Run) -> None:
    if not run.number:
        run.number = edit.value("runs", int, 0) + 1
        edit.set_value("runs", run.number)
    edit.set_value(f"run/{run.number:010}", run)


def save_change(edit: Edit, run: Run, change: Change) -> None:
    edit.put("values", f"change/{run.number}/{change.id:010}".encode(), msgpack.encode(change))


def relabel(edit: Edit, run: Run, change: Change, *, keep_rejected: bool = False) -> None:
    """Tell the store that this is Graffiti's doing, or the next reading would credit the user."""
    record = edit.record(change.id)
    if record is None or record.state == "removed":
        return
    source, version = label_source(run.destination, record.path), edit.next_version()
    labels = record.readings[source].labels if source in record.readings else []
    kept = folded(label.tag for label in labels if keep_rejected and label.state == "rejected")
    for tag in change.removed:
        if fold_tag(tag) not in kept:
            set_label(record.readings, source, tag, None, version)
    for tag, state in change.added.items():
        set_label(record.readings, source, tag, state, version)
    edit.save(record)
