"""Telling a copy of a folder of posts from another folder that resembles it.

Two blogs may share an about page, so one file is not enough: the folders have to agree.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import permutations

from graffiti_ray.identity import is_inside, path_of, url_key
from graffiti_ray.store.records import Record
from graffiti_ray.store.similarity import ALIKE, MOST_CANDIDATES, NEARLY_THE_SAME, Copy, Similarity
from graffiti_ray.store.view import View

Folders = tuple[str, str]  # the original's and the copy's
SURE_VOTES = 12  # so many equal files are copies, whatever else their folders hold
SURE_DATED_VOTES = 3  # the same for posts that also have one date or one URL
SHORTEST_TELLING_TEXT = 60  # characters
SHORTEST_RETITLED_TEXT = 200


def stored_copy(view: View, record: Record, path: str) -> Copy:
    def read_text() -> str:
        return view.text(record.id).joined

    url = record.url and url_key(record.url)
    return Copy(path, record.id, record.title, record.date, url, record.text_digest, read_text)


def stored_copies(view: View, record: Record) -> list[Copy]:
    return [stored_copy(view, record, path_of(source)) for source in record.files()]


def mirrored_folders(original: Copy, copy: Copy) -> Folders:
    """/a/blog/2024/x.md and /b/clone/2024/x.md give /a/blog and /b/clone."""
    olds, news = original.folder.split("/"), copy.folder.split("/")
    while len(olds) > 1 and len(news) > 1 and olds[-1] == news[-1]:
        olds.pop(), news.pop()
    return "/".join(olds), "/".join(news)


class Candidates:
    """Files that share a text, a name, a title or a URL with another; the closest first."""

    def __init__(self, copies: Iterable[Copy] = ()) -> None:
        self._groups: defaultdict[Hashable, list[Copy]] = defaultdict(list)
        for copy in copies:
            self.add(copy)

    def add(self, copy: Copy) -> None:
        for trait in self._traits(copy):
            if len(group := self._groups[trait]) < MOST_CANDIDATES:
                group.append(copy)

    def of(self, copy: Copy) -> list[Copy]:
        groups = (self._groups.get(trait, ()) for trait in self._traits(copy))
        return list(dict.fromkeys(other for group in groups for other in group))

    @staticmethod
    def _traits(copy: Copy) -> Iterator[Hashable]:
        name = copy.name
        yield copy.text_digest, name, copy.folder.rpartition("/")[2]
        yield copy.text_digest, name
        yield copy.text_digest
        yield "name", name
        if copy.title:
            yield copy.title, name
            yield copy.title
        if copy.owner is not None:
            yield copy.owner
        if copy.url:
            yield "url", copy.url


class CopyFinder:
    """Fills `originals` with the file that each new one is a copy of: a known or an earlier one."""

    def __init__(self, known: Sequence[Copy], news: Sequence[Copy], folders: Sequence[str]) -> None:
        """`folders` are those that the user has added."""
        self.originals: dict[Copy, Copy] = {}
        self._known, self._news, self._folders = known, news, folders
        self._similarity = Similarity(known or news)
        self._paths = sorted(copy.path for copy in (*known, *news))
        self._families: dict[Copy, list[Copy]] = {}  # each file's fellow copies, and itself
        by_owner: defaultdict[int | None, list[Copy]] = defaultdict(list)
        for copy in known:
            self._families[copy] = by_owner[copy.owner]
            by_owner[copy.owner].append(copy)
        self._dated_votes: Counter[Folders] = Counter()
        self._votes: Counter[Folders] = Counter(
            mirrored_folders(*pair)
            for family in by_owner.values()
            for pair in permutations(family, 2)
        )

    def find(self) -> dict[Copy, Copy]:
        equals = list(self._equal_pairs())
        self._votes.update(folders for folders, _ in {(f, new) for _, new, f in equals})
        dated = {(f, new.text_digest) for old, new, f in equals if _are_one_dated_post(old, new)}
        self._dated_votes.update(folders for folders, _ in dated)
        mirrors = [folders for folders, _ in self._votes.most_common() if self._agree(folders)]
        ranks = {folders: rank for rank, folders in enumerate(mirrors)}
        agreed = [pair for pair in equals if pair[2] in ranks]
        agreed.sort(key=lambda pair: (pair[0].name != pair[1].name, ranks[pair[2]]))
        for old, new, folders in agreed:
            self._join(old, new, folders)
        if mirrors:
            self._join_edited(mirrors)
        return self.originals

    def _equal_pairs(self) -> Iterator[tuple[Copy, Copy, Folders]]:
        candidates = Candidates(self._known)
        for new in self._news:
            for old in candidates.of(new):
                if old.folder != new.folder and self._are_equal(old, new):
                    yield old, new, mirrored_folders(old, new)
            candidates.add(new)

    def _are_equal(self, old: Copy, new: Copy) -> bool:
        if _differ(old.url, new.url) or _differ(old.date, new.date):
            return False
        if old.text_digest == new.text_digest or (new.owner is not None and old.owner == new.owner):
            return old.title == new.title or len(new.read_text()) >= SHORTEST_TELLING_TEXT
        least = ALIKE if old.url and old.url == new.url else NEARLY_THE_SAME
        may_be_retitled = old.name == new.name and len(new.read_text()) >= SHORTEST_RETITLED_TEXT
        is_named_alike = old.title == new.title or may_be_retitled
        return is_named_alike and self._similarity.of(old, new) >= least

    def _agree(self, folders: Folders) -> bool:
        votes = self._votes[folders]
        # Within one blog, a single duplicate is the start of a new post.
        if votes < 2 and any(all(is_inside(f, top) for f in folders) for top in self._folders):
            return False
        is_sure = votes >= SURE_VOTES or self._dated_votes[folders] >= SURE_DATED_VOTES
        return is_sure or self._mostly_agree(folders)

    def _mostly_agree(self, folders: Folders) -> bool:
        fewer, more = sorted(len(self._span(folder)) for folder in folders)
        is_nested = is_inside(*folders) or is_inside(*reversed(folders))
        return 2 * self._votes[folders] > min(fewer, more - fewer if is_nested else more)

    def _span(self, folder: str) -> range:
        """Where its files are in `_paths`. "0" sorts right after "/"."""
        return range(bisect_left(self._paths, f"{folder}/"), bisect_left(self._paths, f"{folder}0"))

    def _join_edited(self, mirrors: list[Folders]) -> None:
        """Where folders agree, less will do: the same place and title, or a text that is alike."""
        at = {copy.path: copy for copy in (*self._known, *self._news)}
        order = {new: number for number, new in enumerate(self._news)}
        for folders in mirrors:
            olds, news = ([at[self._paths[i]] for i in self._span(folder)] for folder in folders)
            news = [new for new in news if new in order and new not in self.originals]
            for new in news:
                old = at.get(folders[0] + new.path.removeprefix(folders[1]))
                if (
                    old
                    and order.get(old, -1) < order[new]
                    and self._are_versions(old, new, folders)
                ):
                    self._join(old, new, folders)
            if news := [new for new in news if new not in self.originals]:
                olds = [old for old in olds if not self._has_copy_in(old, folders)]
                for old, new in self._similarity.pairs(olds, news):
                    if order.get(old, -1) < order[new] and not _differ(old.url, new.url):
                        self._join(old, new, folders)

    def _are_versions(self, old: Copy, new: Copy, folders: Folders) -> bool:
        same_name = old.title == new.title or (old.url and old.url == new.url)
        if same_name and not _differ(old.date, new.date) and self._mostly_agree(folders):
            return True
        return self._similarity.of(old, new) >= ALIKE

    def _has_copy_in(self, old: Copy, folders: Folders) -> bool:
        """In the second folder. If the first lies inside it, the first does not count."""
        original, mirror = folders
        return any(
            is_inside(copy.path, mirror)
            and not (is_inside(original, mirror) and is_inside(copy.path, original))
            for copy in self._families.get(old, [old])
        )

    def _join(self, old: Copy, new: Copy, folders: Folders) -> None:
        family, fellows = self._families.get(old, [old]), self._families.get(new, [new])
        if new in self.originals or family is fellows or self._has_copy_in(old, folders):
            return
        self.originals[new] = old
        family += fellows
        self._families.update(dict.fromkeys(family, family))


def _are_one_dated_post(old: Copy, new: Copy) -> bool:
    is_same = (old.text_digest, old.title) == (new.text_digest, new.title)
    return is_same and bool((old.date and new.date) or (old.url and new.url))


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)
