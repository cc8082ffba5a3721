"""The followed tags and their feeds."""

from msgspec import Struct

from graffiti_ray.identity import digest
from graffiti_ray.store.subtables import Subtable
from graffiti_ray.store.view import View


class Follow(Struct, omit_defaults=True):
    tag: str  # or the name of a plain feed
    feeds: list[str]
    stopped: bool = False
    plain: bool = False  # a plain feed, whose name is no tag of its entries
    allow_hosts: tuple[str, ...] = ()


class FeedState(Struct, omit_defaults=True, frozen=True):
    """What the next poll of a feed needs from the last."""

    terms: bytes = b""  # digest of the settings under which it was last read to the end
    discovered: str | None = None  # the feed that the followed page points to
    etag: str | None = None
    modified: str | None = None
    newest: list[bytes] = []  # keys of its first page's entries, where paging can stop
    failures: int = 0  # in a row
    error: str | None = None


FEED_STATES = Subtable("feed", FeedState)


def feed_key(tag: str, url: str) -> bytes:
    return digest(tag, url)


def read_follows(view: View) -> dict[str, Follow]:
    """By folded tag."""
    return view.value("follows", dict[str, Follow], {})


def is_paused(view: View) -> bool:
    """Whether `stop` has also halted the links that no followed tag listed."""
    return view.value("paused", bool, False)


def allowed_by_start(view: View) -> tuple[str, ...]:
    """The hosts that the last `start` let every followed feed reach."""
    return view.value("allowed by start", tuple[str, ...], ())


def count_stops(view: View) -> int:
    """How often everything was stopped. A command fetches only until the next time."""
    return view.value("stops", int, 0)
