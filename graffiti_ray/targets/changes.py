"""A change to one document's tags, and what a target must do to take it."""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from graffiti_ray.document import LabelState, Origin, fold_tag
from graffiti_ray.errors import GraffitiError
from graffiti_ray.store.records import Record


class Change(Struct, omit_defaults=True):
    id: int  # the document's
    name: str  # for people
    place: str  # for the target: a path, a bookmark's key or its ID
    before: list[str]
    added: dict[str, LabelState]
    removed: dict[str, LabelState] = {}
    state: Literal["begun", "done", "undone"] = "begun"
    # A file's front matter before and after, so that undoing restores its very bytes.
    heads: tuple[bytes, bytes] | None = None

    @property
    def after(self) -> list[str]:
        return self.applied_to(self.before)

    def applied_to(self, tags: Iterable[str]) -> list[str]:
        gone = folded(self.removed)
        kept = [tag for tag in tags if fold_tag(tag) not in gone]
        present = folded(kept)
        return kept + [tag for tag in self.added if fold_tag(tag) not in present]

    def narrow(self, tags: list[str]) -> None:
        """To what is still to do, given the tags that are there now."""
        present = folded(tags)
        removed = {t: state for t, state in self.removed.items() if fold_tag(t) in present}
        self.before, self.removed = tags, removed
        self.added = {t: state for t, state in self.added.items() if fold_tag(t) not in present}

    def reversed(self) -> "Change":
        heads = self.heads and (self.heads[1], self.heads[0])
        return Change(
            self.id, self.name, self.place, self.after, self.removed, self.added, heads=heads
        )


def folded(tags: Iterable[str]) -> set[str]:
    return set(map(fold_tag, tags))


class UnchangedError(GraffitiError):
    """This one document was left as it is, and the others can go on."""


class Target(Protocol):
    destination: Origin  # where the tags go
    all_at_once: bool  # one write takes all changes

    def place(self, record: Record) -> str | None:
        """Where in the target this document is; None if it cannot take tags."""

    def spell(self, tag: str, place: str) -> str:
        """The tag as the target would store it."""

    def read_tags(self, change: Change) -> list[str]:
        """The tags that are there at this moment. Raises UnchangedError."""

    def write(self, changes: Sequence[Change]) -> None:
        """Called just after `read_tags`. UnchangedError says that nothing was written."""
