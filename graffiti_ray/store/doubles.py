"""Finding the documents that a store holds twice, as format 1 did with copies, and mending it."""

from collections.abc import Iterator

from graffiti_ray.document import fold_tag
from graffiti_ray.identity import digest, is_web_url, url_key
from graffiti_ray.store.copies import CopyFinder, stored_copies, stored_copy
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.labels import REVIEW, Label, set_aside, set_label, written_form
from graffiti_ray.store.places import choose_key, choose_path
from graffiti_ray.store.records import Record
from graffiti_ray.store.removal import remove_documents
from graffiti_ray.store.similarity import Copy, Similarity
from graffiti_ray.store.view import View


def find_doubles(view: View) -> dict[int, int]:
    """The ID of each double, with that of the record to keep."""
    doubles: dict[int, int] = {}
    with_copies: list[Copy] = []
    single: list[Copy] = []
    retired: list[Record] = []
    for record in view.all_records():
        if record.state == "retired" and record.written:
            retired.append(record)
        elif record.state == "live":
            copies = _copies(view, record)
            (with_copies if len(copies) > 1 else single).extend(copies)
            if is_web_url(record.key) and (key := url_key(record.key)) != record.key:
                other = view.by_key(key)
                if other and other.state == "live" and other.id != record.id and " " not in key:
                    doubles[record.id] = other.id
    folders = [origin.name for origin in view.sources() if origin.kind == "folder"]
    pairs = CopyFinder(with_copies, single, folders).find().items()
    for double, kept in (*pairs, *_lost_renames(view, retired, single)):
        if double.owner is not None and kept.owner is not None:
            doubles.setdefault(double.owner, kept.owner)
    for id, kept_id in doubles.items():
        while kept_id in doubles:
            doubles[id] = kept_id = doubles[kept_id]
    return doubles


def _copies(view: View, record: Record) -> list[Copy]:
    """Format 1 knew a post in a zip only by its text."""
    if record.files() or not record.key.startswith("text:"):
        return stored_copies(view, record)
    archives = [source for source in record.readings if source.lower().endswith(".zip")]
    return [stored_copy(view, record, f"{archive}/{record.id}") for archive in archives[:1]]


def _lost_renames(
    view: View, retired: list[Record], live: list[Copy]
) -> Iterator[tuple[Copy, Copy]]:
    """Format 1 retired a post that was renamed and edited, and learnt its written tags anew."""
    written = {record.id: set(record.written) for record in retired}
    all_written, upgraded_at = set().union(*written.values()), view.upgraded_at()

    def learnt_then(copy: Copy) -> set[str]:
        record = view.record(copy.owner or 0)
        labels = record.labels().values() if record else ()
        old = (x for x in labels if x.state == "given" and 0 < x.version <= upgraded_at)
        return {written_form(label.tag) for label in old}

    news = [copy for copy in live if all_written and all_written & learnt_then(copy)]
    olds = [copy for record in retired for copy in stored_copies(view, record)]
    for old, new in Similarity(live).pairs(olds, news):
        id = old.owner or 0
        if id < (new.owner or 0) and written[id] & learnt_then(new):
            yield old, new


def merge_doubles(edit: Edit, doubles: dict[int, int]) -> None:
    version = edit.next_version()
    for double_id, kept_id in doubles.items():
        double, kept = edit.record(double_id), edit.record(kept_id)
        if double and kept:
            _merge(edit, double, kept, version)


def _merge(edit: Edit, double: Record, kept: Record, version: int) -> None:
    older, newer = sorted((double, kept), key=lambda record: record.id)
    older_labels, newer_labels = older.labels(), newer.labels()
    _unlearn(newer, older, older_labels, is_copy=True)
    _unlearn(older, newer, newer_labels, is_copy=False)
    kept.note_written(double.written)
    for source, reading in double.readings.items():
        if source == REVIEW:
            for label in reading.labels:
                set_label(kept.readings, REVIEW, label.tag, label.state, label.version)
        elif source in kept.readings:
            set_aside(kept.readings, reading.labels, reading.private)
        else:
            kept.readings[source] = reading
    for source in double.files():
        edit.note_place(source, kept)
    remove_documents(edit, [double], version)
    edit.put("keys", digest(double.key), pack_id(kept.id))
    if kept.path is None and kept.paths:
        choose_path(kept)
        choose_key(edit, kept)
    edit.save(kept)


def _unlearn(record: Record, other: Record, others: dict[str, Label], *, is_copy: bool) -> None:
    """What came to one of them from the other was no act of a person."""
    for reading in record.readings.values():
        for number, label in enumerate(reading.labels):
            theirs = others.get(fold_tag(label.tag))
            if label.state != "given":
                continue
            is_ours = written_form(label.tag) in other.written
            if is_ours and (is_copy or (theirs and theirs.version < label.version)):
                reading.labels[number] = Label(label.tag, "written", 0)
            elif is_copy and theirs:
                reading.labels[number] = Label(label.tag, "given", 0)
