"""Taking documents out of a store."""

from collections.abc import Sequence

from graffiti_ray.errors import GraffitiError, UsageError
from graffiti_ray.files import expand_home
from graffiti_ray.identity import is_web_url
from graffiti_ray.operations.feedback import live_record
from graffiti_ray.store.layout import Store
from graffiti_ray.store.records import Record
from graffiti_ray.store.removal import Removed, holds_documents, remove_documents, remove_sources


def remove(store: Store, names: Sequence[str]) -> Removed:
    """Each names a document, or a folder, file or app that documents came from. All or nothing."""
    with store.documents.editing() as edit:
        records: dict[int, Record] = {}
        sources = []
        for name in names:
            if (source := _source_name(name)) and holds_documents(edit, source):
                sources.append(source)
                continue
            try:
                record = edit.find(name)
            except UsageError as error:
                raise GraffitiError(f"{error} Nothing was removed.") from error
            records[record.id] = record
        version = edit.next_version()
        remove_documents(edit, records.values(), version)
        removed = remove_sources(edit, sources, version) if sources else Removed()
    return Removed(removed.documents + len(records), removed.kept)


def remove_by_id(store: Store, id: int) -> None:
    with store.documents.editing() as edit:
        remove_documents(edit, [live_record(edit, id)], edit.next_version())


def _source_name(name: str) -> str | None:
    """It need not exist any more."""
    if name.startswith("linkding:"):
        return name.rstrip("/")
    if not name or "\0" in name or is_web_url(name):
        return None
    return str(expand_home(name).resolve())
