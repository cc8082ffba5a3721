"""Merging what one source says of a document into its record."""

import time
from typing import Literal

from msgspec import Struct, msgpack

from graffiti_ray.document import Document, Origin, fold_tag
from graffiti_ray.identity import SHARED_LINK_ENTRY, is_path_key, is_web_url
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.labels import EARLIER, FEED, ONCE, REVIEW, read_again, set_label
from graffiti_ray.store.misreadings import forget_misread_tags
from graffiti_ray.store.records import Link, Record, Text

Outcome = Literal["added", "updated", "unchanged", "repeated", "outdated"]


class Intake(Struct, frozen=True):
    """One reading of one source."""

    origin: Origin
    version: int
    fetch: bool = False  # queue the pages that are missing
    retry: bool = False  # also the dead ones whose pause is not over
    allow_hosts: tuple[str, ...] = ()
    tag: str | None = None  # the followed tag, for a feed
    sound: bool = True  # read whole and undamaged; if not, it takes nothing away


class Arrival:
    """One document on its way into its record: merge the content and the labels, then save."""

    def __init__(
        self, edit: Edit, intake: Intake, record: Record, document: Document, source: str
    ) -> None:
        self._edit, self._intake, self._record = edit, intake, record
        self._document, self._source = document, source
        self._is_new = not record.fingerprint
        self._checksum = record.checksum
        self._words = record.title, record.url, record.text_digest
        self._has_page = False
        # The sources that have listed it in this very reading.
        self._listed = {name for name, r in record.readings.items() if r.version == intake.version}
        is_stale = source == FEED or intake.version <= record.version
        self.is_outdated = record.state != "live" and record.version > 0 and is_stale

    def merge_content(self, position: int, *, newer: bool) -> None:
        edit, record, document, source = self._edit, self._record, self._document, self._source
        if not record.text_digest:  # it is new, so there is nothing to merge
            self._fill(position, newer)
            return
        old, is_post = edit.text(record.id), is_path_key(source)
        alone = all(
            name in (source, REVIEW, EARLIER) or (is_post and is_path_key(name))
            for name in record.readings
        )

        def pick[Field: (str, str | None)](kept: Field, offered: Field) -> Field:
            if not kept or not offered:
                return kept or offered
            if source == FEED and alone:
                # Feeds answer in any order, and the result may not depend on it.
                return max(kept, offered, key=lambda value: (len(value), value))
            return offered if newer else kept

        if source == FEED and alone and record.url and document.url:
            record.url = min(record.url, document.url, key=lambda url: (len(url), url))
        else:
            record.url = pick(record.url, document.url)
        record.title = pick(record.title, document.title)
        record.date = pick(record.date, document.date)
        if not is_post and not record.files():
            record.path = pick(record.path, document.path)
        text = Text(pick(old.description, document.description), pick(old.page, document.page))
        if newer and alone:
            # The only source may also empty a field, though not drop a page that was fetched.
            is_fetched = not is_post or (record.fetch and not document.page)
            text = Text(document.description, text.page if is_fetched else document.page)
            record.extras = document.extras
            record.url = document.url if is_post else record.url
        elif newer:
            record.extras = record.extras | document.extras
        else:
            record.extras = document.extras | record.extras
        if newer:
            record.version, record.position = self._intake.version, position
        edit.set_text(record, text)
        self._has_page = bool(text.page)

    def merge_labels(self, *, sound: bool) -> None:
        record, document, source = self._record, self._document, self._source
        version = self._intake.version
        given = self._merge_states() if document.states else document.tags
        replace = sound and source not in (FEED, ONCE)
        if replace and source in record.readings:
            forget_misread_tags(self._edit, record.readings[source], document)
        read_again(
            record.readings,
            source,
            given,
            version,
            replace=replace,
            written=record.written,
            read_by=document.tags_read_by,
        )
        reading = record.readings[source]
        if version >= reading.version or not replace:
            stays = source in self._listed or not replace
            reading.private = document.private or (reading.private and stays)
            reading.gone = False

    def save(self, last_read: int = 0) -> Outcome:
        edit, record = self._edit, self._record
        record.state = "live"
        if self._document.page and record.fetch and record.fetch.status != "ok":
            record.fetch = None  # the page has come by another way
        has_new_words = self._words != (record.title, record.url, record.text_digest)
        edit.save(record, retokenize=has_new_words, last_read=0 if self._listed else last_read)
        if self._has_page and not self._is_new:
            edit.delete("links", pack_id(record.id))
        elif self._intake.fetch and not self._has_page and not is_path_key(self._source):
            self._queue_link()
        if self._is_new:
            return "added"
        if self._listed and self._source != FEED:
            return "repeated"
        return "unchanged" if self._checksum == record.checksum else "updated"

    def _fill(self, position: int, newer: bool) -> None:
        record, document = self._record, self._document
        record.url, record.title, record.date = document.url, document.title, document.date
        record.path, record.extras = document.path, document.extras
        if newer:
            record.version, record.position = self._intake.version, position
        self._edit.set_text(record, Text(document.description, document.page))
        self._has_page = bool(document.page)

    def _merge_states(self) -> list[str]:
        """Of Graffiti's own exports. Gives the tags that the source itself then shows."""
        record, document, version = self._record, self._document, self._intake.version
        written = [tag for tag, state in document.states.items() if state == "written"]
        record.note_written(written)
        holding = record.labels()
        for tag, state in document.states.items():
            label = holding.get(fold_tag(tag))
            if state == "written" and label is None:
                set_label(record.readings, self._source, tag, state, version)
            elif state in ("accepted", "rejected") and (label is None or label.state != state):
                set_label(record.readings, REVIEW, tag, state, version)
        stated = {fold_tag(tag): state for tag, state in document.states.items()}
        return [t for t in document.tags if stated.get(fold_tag(t), "given") == "given"] + written

    def _queue_link(self) -> None:
        edit, intake, record = self._edit, self._intake, self._record
        if record.path or SHARED_LINK_ENTRY in record.extras:
            return
        last, id = record.fetch, pack_id(record.id)
        if not record.url or not is_web_url(record.url) or (intake.tag and edit.get("links", id)):
            return
        # A blocked link costs no request, and this command may allow its host.
        is_due = last is None or last.status == "blocked" or 0 < last.retry_at < time.time()
        if is_due or intake.retry:
            failures = last.failures if last else 0
            link = Link(record.id, record.url, intake.tag, intake.allow_hosts, failures)
            edit.put("links", id, msgpack.encode(link))
