"""Documents that their source gives a lasting ID: an app's bookmarks, and a feed's entries."""

from graffiti_ray.document import Document
from graffiti_ray.identity import SHARED_LINK_ENTRY, digest, entry_key, url_key
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.labels import REVIEW, set_label
from graffiti_ray.store.merging import Intake
from graffiti_ray.store.places import save_after_loss
from graffiti_ray.store.records import Entry, Record, Text
from graffiti_ray.store.view import View


def follow_bookmark(edit: Edit, intake: Intake, record: Record, source: str) -> bool:
    """If its URL was edited, bring its labels along from the old URL's record, and say so."""
    holder = edit.at(source)
    if holder and holder.id == record.id:
        return False
    reading = holder.readings.get(source) if holder else None
    if reading and reading.version > intake.version:
        return False
    edit.note_place(source, record)
    if holder is None or reading is None:
        return False
    record.readings[source] = holder.readings.pop(source)
    record.note_written(holder.written)
    for label in holder.readings[REVIEW].labels if REVIEW in holder.readings else ():
        set_label(record.readings, REVIEW, label.tag, label.state, label.version)
    return save_after_loss(edit, holder, intake.version)


def is_feed_entry(document: Document) -> bool:
    return bool(document.source_id and document.url) and "linkding_id" not in document.extras


def entry_record(edit: Edit, intake: Intake, document: Document) -> Record:
    """Entries with one link are one document, unless one site gives each its own ID and text.

    Then the link says nothing, and each is known by the link and its ID.
    """
    link, site = url_key(document.url or ""), intake.origin.name
    entry = Entry(url_key(document.source_id), digest(document.text or document.title)[:8])
    if not _is_shared(edit, link):
        record = edit.by_key(link) or edit.new_record(link)
        first = record.entries.get(site, entry)
        if first.id == entry.id or first.text == entry.text:
            record.entries = record.entries | {site: entry}
            return record
        edit.put("values", _shared_mark(link))
        _set_apart(edit, record, link, first)
    # An ID that changes from poll to poll makes no new document of the same text.
    by_text = f"{link} {entry.text.hex()}"
    key = entry_key(link, entry.id)
    record = edit.by_key(key) or edit.by_key(by_text) or edit.new_record(key)
    edit.put("keys", digest(by_text), pack_id(record.id))
    if record.key != link:
        document.extras = document.extras | {SHARED_LINK_ENTRY: record.key.removeprefix(f"{link} ")}
    return record


def _set_apart(edit: Edit, record: Record, link: str, entry: Entry) -> None:
    """The first entry to have the link. If another source has it too, it keeps the plain key."""
    if len(record.readings.keys() - {REVIEW}) > 1:
        edit.put("keys", digest(entry_key(link, entry.id)), pack_id(record.id))
        return
    edit.set_key(record, entry_key(link, entry.id))
    edit.put("keys", digest(f"{link} {entry.text.hex()}"), pack_id(record.id))
    record.extras = record.extras | {SHARED_LINK_ENTRY: entry.id}
    edit.delete("links", pack_id(record.id))
    if record.fetch:  # the page that they all link to is not its text
        edit.set_text(record, Text(edit.text(record.id).description))
        record.fetch = None
    edit.save(record, retokenize=True)


def _is_shared(view: View, link: str) -> bool:
    return view.get("values", _shared_mark(link)) is not None


def _shared_mark(link: str) -> bytes:
    return b"shared link/" + digest(link)
