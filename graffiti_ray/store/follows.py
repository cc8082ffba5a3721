"""The followed tags and their feeds."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from graffiti_ray.store.documents import DocumentStore, View


class Follow(Struct, omit_defaults=True):
    tag: str  # or the name of a plain feed
    feeds: list[str]
    stopped: bool = False
    plain: bool = False  # a plain feed, whose name is no tag of its entries
    allow_hosts: tuple[str, ...] = ()


def read_follows(view: View) -> dict[str, Follow]:
    """By folded tag."""
    return view.value("follows", dict[str, Follow], {})


@contextmanager
def editing_follows(documents: DocumentStore) -> Iterator[dict[str, Follow]]:
    with documents.editing() as edit:
        follows = read_follows(edit)
        yield follows
        edit.set_value("follows", follows)


def is_paused(view: View) -> bool:
    """Whether `stop` has also halted the links that no followed tag listed."""
    return view.value("paused", bool, False)
