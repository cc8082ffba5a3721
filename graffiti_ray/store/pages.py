"""The results of fetching, on their way into the registry."""

import time
from collections.abc import Iterator

from msgspec import msgpack

from graffiti_ray.store.documents import Edit, View
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.records import Fetch, Link, Text

FIRST_PAUSE_S = 3600
LONGEST_PAUSE_S = 90 * 86400
decode_link = msgpack.Decoder(Link).decode


def waiting_links(view: View) -> Iterator[Link]:
    return (decode_link(packed) for _, packed in view.items("links"))


def put_page(edit: Edit, link: Link, result: Fetch, title: str = "", page: str = "") -> None:
    """Take a link off the queue. A failure never replaces a good page. Safe to repeat."""
    record = edit.record(link.id)
    if record is None or edit.get("links", pack_id(link.id)) is None:
        return
    edit.delete("links", pack_id(link.id))
    if result.status == "dead":
        pause = min(FIRST_PAUSE_S * 4**link.failures, LONGEST_PAUSE_S)
        result = Fetch("dead", result.cause, link.failures + 1, time.time() + pause)
    record.fetch = result
    if result.status == "ok":
        record.title = record.title or title
        edit.set_text(record, Text(edit.text(link.id).description, page))
    edit.save(record, retokenize=result.status == "ok")
