"""Which stored post each file of a folder is: the same, a renamed one, a copy, or a new one."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import Struct

from graffiti_ray.document import Document, Origin
from graffiti_ray.identity import is_inside, is_web_url, path_key, url_key
from graffiti_ray.store.copies import Candidates, CopyFinder, stored_copies, stored_copy
from graffiti_ray.store.labels import written_form
from graffiti_ray.store.places import file_exists, resembles_a_post
from graffiti_ray.store.records import Record, text_digest
from graffiti_ray.store.similarity import ALIKE, NEARLY_THE_SAME, Copy, Similarity
from graffiti_ray.store.view import View

LARGE_INDEX = 10_000  # entries, of which a post has five or more


class Match(Struct):
    """With none of the first two, the file is a new post."""

    id: int | None = None  # of its record
    original: str | None = None  # the path of a file, read just before, that it is a copy of
    renamed_from: str | None = None  # a path
    lookalike: int | None = None  # the record of a post that a new one seems to be made from


def recognise(view: View, origin: Origin, files: Mapping[str, Document]) -> dict[str, Match]:
    """Both by path."""
    matches: dict[str, Match] = {}
    edited: dict[str, Record] = {}  # or replaced by another post
    for path, document in files.items():
        record = view.at(path_key(path))
        if record and path_key(path) in record.readings:
            matches[path] = Match(record.id)
            is_as_read = record.readings[path_key(path)].content == document.content_digest()
            if not is_as_read and record.text_digest != text_digest(document):
                edited[path] = record
    unsure = {p: d for p, d in files.items() if p not in matches or p in edited}
    if not all(_is_plain(view, origin, p, d, edited.get(p)) for p, d in unsure.items()):
        matches |= _Recogniser(view, origin, unsure, edited, set(files)).run()
    return {path: matches.get(path) or Match() for path in files}


def _is_plain(
    view: View, origin: Origin, path: str, document: Document, record: Record | None
) -> bool:
    """Whether it is just an edit, or just new. A commit hook has no time to compare all."""
    if record is None:
        is_large = view.count("files") > LARGE_INDEX
        return is_large and origin.name == path and not resembles_a_post(view, document)
    old, new = stored_copy(view, record, path), _as_copy(path, document, None)
    return Similarity(()).of(old, new) >= (ALIKE if origin.name == path else NEARLY_THE_SAME)


def _as_copy(path: str, document: Document, owner: int | None) -> Copy:
    url, text = document.url and url_key(document.url), text_digest(document)
    return Copy(path, owner, document.title, document.date, url, text, lambda: document.text)


class _Recogniser:
    def __init__(
        self,
        view: View,
        origin: Origin,
        unsure: Mapping[str, Document],
        edited: Mapping[str, Record],
        seen: set[str],
    ) -> None:
        self._view, self._origin, self._unsure, self._edited = view, origin, unsure, edited
        self._seen = seen
        self._records = {record.id: record for record in view.posts()}
        self._stored = [c for record in self._records.values() for c in stored_copies(view, record)]
        self._news = [
            _as_copy(path, document, view.once_had_text(document) if self._records else None)
            for path, document in unsure.items()
        ]
        self._similarity = Similarity(self._stored)
        self._matches: dict[Copy, Match] = {}
        self._moved: dict[Copy, Copy] = {}  # a stored file, and what it has become

    def run(self) -> dict[str, Match]:
        self._follow_moves()
        self._keep_rewritten()
        self._find_copies()
        self._find_lookalikes()
        return {new.path: self._matches.get(new, Match()) for new in self._news}

    def _unmatched(self) -> list[Copy]:
        return [new for new in self._news if new not in self._matches]

    @cached_property
    def _vacated(self) -> list[Copy]:
        """The stored files that are no longer where they were, or not as they were."""
        return [old for old in self._stored if old.path in self._edited or self._is_gone(old)]

    def _is_gone(self, old: Copy) -> bool:
        if old.path in self._seen:
            return False
        in_this_archive = self._origin.kind != "folder" and is_inside(old.path, self._origin.name)
        return in_this_archive or not file_exists(old.path)

    def _follow_moves(self) -> None:
        """From the surest evidence to the weakest."""
        if not self._vacated:
            return
        candidates = Candidates(self._vacated)
        related = [(old, new) for new in self._news for old in candidates.of(new)]
        related.sort(key=lambda pair: (pair[0].name != pair[1].name, not self._are_near(*pair)))
        at = {old.path: old for old in self._vacated}
        in_place = [(at[new.path], new) for new in self._news if new.path in at]
        self._move(pair for pair in related if _have_one_text(*pair))
        self._move(pair for pair in in_place if self._similarity.of(*pair) >= ALIKE)
        if news := self._unmatched():
            olds = [old for old in self._vacated if old not in self._moved]
            self._move(self._similarity.pairs(olds, news))
        self._move(pair for pair in related if self._have_one_name(*pair))

    def _are_near(self, old: Copy, new: Copy) -> bool:
        return old.folder == new.folder or is_inside(old.path, self._origin.name)

    def _have_one_name(self, old: Copy, new: Copy) -> bool:
        if new.path in self._edited or old.path in self._edited:
            return False
        if old.url and old.url == new.url:
            return is_web_url(old.url) or self._are_near(old, new)
        is_as_titled = bool(old.title) and (old.title, old.date) == (new.title, new.date)
        return is_as_titled and self._are_near(old, new)

    def _move(self, pairs: Iterable[tuple[Copy, Copy]]) -> None:
        for old, new in pairs:
            if old not in self._moved and new not in self._matches:
                self._moved[old] = new
                stays = new.path in self._edited and self._edited[new.path].id == old.owner
                self._matches[new] = Match(old.owner, renamed_from=None if stays else old.path)

    def _keep_rewritten(self) -> None:
        """A file whose old text turned up nowhere else is still that post.

        Not so a lone copy under another name: that was only the start of a new one.
        """
        left = {old.path for old, new in self._moved.items() if self._matches[new].renamed_from}
        copies = Counter(old.owner for old in self._stored)
        copied = Counter(old.folder for old in self._stored if copies[old.owner] > 1)
        for new in self._unmatched():
            if (record := self._edited.get(new.path)) and new.path not in left:
                others = [c for c in stored_copies(self._view, record) if c.path != new.path]
                names = {other.name for other in others if file_exists(other.path)}
                is_lone = bool(names) and new.name not in names and copied[new.folder] < 2
                if not is_lone or record.title == new.title:
                    self._matches[new] = Match(record.id)

    def _find_copies(self) -> None:
        gone = {old for old in self._vacated if old.path not in self._edited}
        known = [old for old in self._stored if old not in gone and old not in self._moved]
        for new in self._moved.values():
            new.owner = self._matches[new].id
            known.append(new)
        folders = [o.name for o in (*self._view.sources(), self._origin) if o.kind == "folder"]
        news = [new for new in self._unmatched() if new.path not in self._edited]
        fresh = set(news)
        for new, old in CopyFinder(known, news, folders).find().items() if news else ():
            self._matches[new] = Match(original=old.path) if old in fresh else Match(old.owner)

    def _find_lookalikes(self) -> None:
        """Only those matter that had one of the new post's tags written or rejected."""
        news = [new for new in self._unmatched() if self._unsure[new.path].tags]
        tags = {written_form(tag) for new in news for tag in self._unsure[new.path].tags}
        marked = {id for id, record in self._records.items() if tags and _marks(record) & tags}
        olds = [old for old in self._stored if old.owner in marked]
        for old, new in self._similarity.pairs(olds, news):
            self._matches.setdefault(new, Match(lookalike=old.owner))
        for new in news:
            if new not in self._matches:  # the very text, perhaps of a post that was removed
                owner = self._view.once_had_text(self._unsure[new.path])
                self._matches[new] = Match(lookalike=owner)


def _have_one_text(old: Copy, new: Copy) -> bool:
    is_same = old.text_digest == new.text_digest or old.owner == new.owner
    return is_same and (old.title == new.title or bool(new.read_text()))


def _marks(record: Record) -> set[str]:
    rejected = (label.tag for label in record.labels().values() if label.state == "rejected")
    return {*record.written, *map(written_form, rejected)}
