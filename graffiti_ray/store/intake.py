"""Documents coming into the registry. Every write is safe to repeat."""

from collections.abc import Sequence

from msgspec.structs import replace

from graffiti_ray.document import Document, Origin
from graffiti_ray.identity import document_key, is_inside, is_path_key, path_key, path_of
from graffiti_ray.store.cut_rows import refuse_if_cut
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.labels import FEED, ONCE, bookmark_source
from graffiti_ray.store.merging import Arrival, Intake, Outcome
from graffiti_ray.store.posts import put_posts
from graffiti_ray.store.records import Record, reading_hash
from graffiti_ray.store.source_ids import entry_record, follow_bookmark, is_feed_entry

__all__ = ["Intake", "put_documents", "source_of"]


def source_of(origin: Origin, document: Document) -> str:
    """The name of this copy's reading in its record."""
    if origin.kind == "app" and (id := document.extras.get("linkding_id")):
        return bookmark_source(origin.name, id)
    if document.packed_path:
        return path_key(document.packed_path)
    if origin.kind in (FEED, ONCE):
        return origin.kind
    # With a path elsewhere, it comes from an export, which only names that file.
    is_the_file = document.path and is_inside(document.path, origin.name)
    return path_key(document.path or "") if is_the_file else origin.name


def put_documents(
    edit: Edit, intake: Intake, documents: Sequence[Document], first_position: int = 0
) -> list[tuple[Record, Outcome]]:
    """Give a folder's posts in as few calls as possible: they are recognised together."""
    sources = [source_of(intake.origin, document) for document in documents]
    posts = {path_of(source): n for n, source in enumerate(sources) if is_path_key(source)}
    edit.note_source(intake.origin, is_post=intake.origin.name in posts)
    files = {path: documents[number] for path, number in posts.items()}
    positions = {path: first_position + number for path, number in posts.items()}
    stored = dict(put_posts(edit, intake, files, positions)) if posts else {}
    return [
        stored[path_of(source)]
        if is_path_key(source)
        else _put(edit, intake, document, source, first_position + number)
        for number, (document, source) in enumerate(zip(documents, sources, strict=True))
    ]


def _put(
    edit: Edit, intake: Intake, document: Document, source: str, position: int
) -> tuple[Record, Outcome]:
    if is_feed_entry(document):
        record = entry_record(edit, intake, document := replace(document))
    else:
        record = _record_of(edit, document)
    replaces = intake.sound and source not in (FEED, ONCE)
    if replaces and document.may_be_cut:
        refuse_if_cut(edit, intake, record, document, source)
    replaces = replaces and intake.version > record.version
    last_read = reading_hash(source, document) if replaces else 0
    if replaces and last_read == record.last_read and not _may_need_page(intake, record, document):
        record.version = record.readings[source].version = intake.version
        record.position = position
        edit.save_unchanged(record)
        return record, "unchanged"
    arrival = Arrival(edit, intake, record, document, source)
    if arrival.is_outdated:
        return record, "outdated"
    is_bookmark = intake.origin.kind == "app" and source != intake.origin.name
    is_moved = is_bookmark and follow_bookmark(edit, intake, record, source)
    newer = source != FEED and intake.version > record.version
    arrival.merge_content(position, newer=newer and (intake.sound or not record.text_digest))
    arrival.merge_labels(sound=intake.sound)
    outcome = arrival.save(last_read)
    return record, "updated" if is_moved else outcome


def _may_need_page(intake: Intake, record: Record, document: Document) -> bool:
    is_fetched = record.fetch and record.fetch.status == "ok" and not intake.retry
    return intake.fetch and bool(record.url) and not (document.page or is_fetched)


def _record_of(edit: Edit, document: Document) -> Record:
    """Graffiti's exports name each post's file, which tells two notes with one URL apart."""
    key = document_key(document)
    record = edit.by_key(key)
    if document.path:
        named = edit.at(path_key(document.path))
        if named and (path_key(document.path) in named.readings or record is None):
            return named
        if record and record.path and document.text and edit.twin(document) is None:
            record = edit.by_key(key := path_key(document.path))
    return record or edit.new_record(key)
