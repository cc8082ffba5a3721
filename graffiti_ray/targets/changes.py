"""A change to one document in a target, and what a target must do to take it."""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.document import LabelState, Origin, fold_tag
from graffiti_ray.errors import GraffitiError
from graffiti_ray.store.labels import Label
from graffiti_ray.store.records import Record

Folder = tuple[str, ...]  # the names, outermost first


class Move(Struct, frozen=True, omit_defaults=True):
    """A bookmark goes from one folder to another."""

    origin: Folder
    destination: Folder
    score: float | None = None  # None if a person accepted the folder's name as its tag
    origin_index: int | None = None  # among the folder's entries; None is after the last
    destination_index: int | None = None

    @property
    def reviewed(self) -> bool:
        return self.score is None

    def reversed(self) -> Move:
        return Move(
            self.destination, self.origin, self.score, self.destination_index, self.origin_index
        )


class Change(Struct, omit_defaults=True):
    """The journal stores these: a field can be added, but not renamed."""

    id: int  # the document's
    name: str  # for people, without any secret that its URL holds
    place: str  # for the target: a path, a bookmark's key or its ID
    before: list[str]
    added: dict[str, LabelState]
    removed: dict[str, LabelState] = {}
    renamed: dict[str, str] = {}  # the removed tags that were merged, and what each became
    move: Move | None = None
    source: str = ""  # under which the store keeps the labels of this place
    title: str = ""
    # The added tags that no person has looked at, with their scores where those are known.
    unreviewed: dict[str, float | None] = {}
    # Of the place when the diff was made, if that is a file: it is left if it differs.
    file_digest: bytes = b""
    # A file's front matter before and after, so that undoing restores its very bytes.
    heads: tuple[bytes, bytes] | None = None
    state: Literal["begun", "done", "undone"] = "begun"
    part: int = 0  # which of its run's targets it belongs to
    serial: int = 0  # tells apart the changes that one run makes to one document

    @property
    def after(self) -> list[str]:
        return self.applied_to(self.before)

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.removed or self.move)

    @property
    def reviewed(self) -> bool:
        """Whether a person decided all of it."""
        return not self.unreviewed and (self.move is None or self.move.reviewed)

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
        self.unreviewed = {t: score for t, score in self.unreviewed.items() if t in self.added}

    def reviewed_part(self) -> Change:
        if self.reviewed:
            return self
        added = {tag: state for tag, state in self.added.items() if tag not in self.unreviewed}
        move = self.move if self.move and self.move.reviewed else None
        return replace(self, added=added, move=move, unreviewed={}, heads=None)

    def reversed(self) -> Change:
        return replace(
            self,
            before=self.after,
            added=self.removed,
            removed=self.added,
            renamed={new: old for old, new in self.renamed.items()},
            move=self.move and self.move.reversed(),
            unreviewed={},
            file_digest=b"",
            heads=self.heads and (self.heads[1], self.heads[0]),
        )


class Placed(Struct):
    """A document at one place of a target."""

    record: Record
    place: str
    source: str  # as in `Change`
    present: list[Label]  # its tags there
    carried: list[Label] = []  # Graffiti's tags that have yet to reach it
    named_alone: bool = False
    file_digest: bytes = b""

    def change(self) -> Change:
        """An empty one, to fill in."""
        record, tags = self.record, [label.tag for label in self.present]
        return Change(
            record.id,
            self.place if self.file_digest else record.name,
            self.place,
            tags,
            {},
            source=self.source,
            title=record.title,
            file_digest=self.file_digest,
        )


def folded(tags: Iterable[str]) -> set[str]:
    return set(map(fold_tag, tags))


class UnchangedError(GraffitiError):
    """This one document was left as it is, and the others can go on."""


class Target(Protocol):
    destination: Origin  # where the tags go

    def spell(self, tag: str, place: str) -> str | None:
        """The tag as the target would store it; None if it cannot."""

    def read_tags(self, change: Change) -> list[str]:
        """The tags that the user's tool sees there at this moment. Raises UnchangedError."""

    def check(self, change: Change) -> None:
        """Raises UnchangedError if `write` would, as far as that is known beforehand."""

    def write(self, changes: Sequence[Change]) -> dict[str, list[str]] | None:
        """UnchangedError says that nothing was written.

        A target with rules of its own answers with the tags that each place has now.
        """
