"""The results of fetching, on their way into the registry, and second tries of dead links."""

import time
from collections.abc import Container, Iterator

from msgspec import msgpack
from msgspec.structs import replace

from graffiti_ray.crawl.english import NOT_ENGLISH
from graffiti_ray.identity import digest
from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.records import Fetch, Link, Text
from graffiti_ray.store.removal import remove_documents
from graffiti_ray.store.subtables import Subtable

FIRST_PAUSE_S = 3600
LONGEST_PAUSE_S = 90 * 86400
DEAD_LINKS = Subtable("dead link", tuple[float, Link])  # by tag and ID, with when each is due
decode_link = msgpack.Decoder(Link).decode


def waiting_links(view: View) -> Iterator[Link]:
    return (decode_link(packed) for _, packed in view.items("links"))


def waiting_link(view: View, id: int) -> Link | None:
    packed = view.get("links", pack_id(id))
    return decode_link(packed) if packed else None


def queue_link(edit: Edit, link: Link) -> None:
    edit.put("links", pack_id(link.id), msgpack.encode(link))


def put_page(edit: Edit, link: Link, result: Fetch, title: str = "", page: str = "") -> None:
    """Take a link off the queue. A failure never replaces a good page. Safe to repeat."""
    record, waiting = edit.record(link.id), waiting_link(edit, link.id)
    if record is None or waiting is None:
        return
    if result.status != "ok" and replace(link, tag=waiting.tag) != waiting:
        return  # it was queued again since, and that try may go better
    edit.delete("links", pack_id(link.id))
    if result.cause == NOT_ENGLISH and record.readings.keys() == {"feed"}:
        remove_documents(edit, [record], edit.next_version())
        return
    if result.status == "dead":
        pause = min(FIRST_PAUSE_S * 4**link.failures, LONGEST_PAUSE_S)
        result = Fetch("dead", result.cause, link.failures + 1, time.time() + pause)
        again = result.retry_at, replace(waiting, failures=result.failures)
        DEAD_LINKS.put(edit, digest(waiting.tag or "") + pack_id(link.id), again)
    record.fetch = result
    if result.status == "ok":
        record.title = record.title or title
        edit.set_text(record, Text(edit.text(link.id).description, page))
    edit.save(record, retokenize=result.status == "ok")


def retry_dead_links(edit: Edit, tag: str | None, now: float) -> None:
    """Queue again the tag's dead links, or those of no tag, whose pause is over."""
    due = [item for item in DEAD_LINKS.items(edit, digest(tag or "")) if item[1][0] <= now]
    for key, (retry_at, link) in due:
        DEAD_LINKS.delete(edit, key)
        record = edit.record(link.id)
        last = record.fetch if record and record.state == "live" else None
        untried = last and last.retry_at == retry_at and not waiting_link(edit, link.id)
        if untried and not edit.text(link.id).page:
            queue_link(edit, link)


def hand_over(edit: Edit, link: Link, crawling: Container[str]) -> bool:
    """Let a link of a halted tag wait under a crawling one that also lists it, if any does."""
    record = edit.record(link.id)
    tag = min((tag for tag in record.labels() if tag in crawling), default=None) if record else None
    if tag:
        queue_link(edit, replace(link, tag=tag))
    return tag is not None
