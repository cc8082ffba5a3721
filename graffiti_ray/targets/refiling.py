"""Which loose bookmarks to move into which of the folders that exist."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from graffiti_ray.document import LabelState, fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.models.suggestion import Example, Query, Suggestion
from graffiti_ray.progress import Progress
from graffiti_ray.sources.filing import BUILT_IN_FOLDERS, UNFILED_FOLDERS
from graffiti_ray.store.documents import View
from graffiti_ray.store.queries import stored_query
from graffiti_ray.store.records import Record
from graffiti_ray.targets import journal
from graffiti_ray.targets.changes import Change, Folder, Move, Placed, folded
from graffiti_ray.targets.copies import BookmarkCopy
from graffiti_ray.targets.planning import Policy, Suggest, answered

Fit = Callable[[list[Example]], Suggest]
FRONT_PAGE = re.compile(r"https://[^/]+/")
SURE = 0.65  # the lowest score at which a bookmark moves; benchmarks/refile.py measures it


class Refiler:
    """Learns the folders from the file itself, as one tag for each, in a model of its own."""

    def __init__(
        self, view: View, policy: Policy, copy: BookmarkCopy, placed: Sequence[Placed]
    ) -> None:
        self.unsure = 0  # loose, and left so
        self._file, self._policy, self._book = copy.file, policy, view.book()
        self._examples: list[Example] = []
        self._loose: list[tuple[Change, Query]] = []
        self._accepted: list[Change] = []
        entries = self._file.entries
        folders = {entry.folder for found in entries.values() for entry in found}
        self._names = _distinct_names(filter(self._is_chosen, folders))
        self._folders = {fold_tag(name): folder for folder, name in self._names.items()}
        if not self._names:
            raise UsageError(
                "--refile moves bookmarks into folders that already hold some, and this file has"
                " none: file a few by hand, or tag them instead."
            )
        loose = set(filter(self._is_loose, folders))
        moved, delivered = _earlier_moves(view, copy)
        for each in placed:
            own = [entry.folder for entry in entries[each.place]]
            query = self._query(view, each.record, own)
            if not loose.issuperset(own):
                self._learn(each.record, query, own, moved.get(each.place, set()))
            elif len(own) == 1 and not (each.place in delivered or self._is_shortcut(each, own[0])):
                self._consider(each, query)

    def _is_loose(self, folder: Folder) -> bool:
        return all(
            self._file.folders.get(folder[:depth], "other") != "other"
            or fold_tag(folder[depth - 1]) in UNFILED_FOLDERS
            for depth in range(1, len(folder) + 1)
        )

    def _is_chosen(self, folder: Folder) -> bool:
        """Whether it stands for a subject, unlike "Archive" or "New folder"."""
        return not self._is_loose(folder) and fold_tag(folder[-1]) not in BUILT_IN_FOLDERS

    def _is_shortcut(self, placed: Placed, folder: Folder) -> bool:
        """A bare icon or a site's front page was put on the toolbar to be clicked there."""
        is_button = FRONT_PAGE.fullmatch(placed.place) or not placed.record.title
        return bool(is_button) and self._file.folders.get(folder) == "toolbar"

    def _query(self, view: View, record: Record, folders: list[Folder]) -> Query:
        """Its tags are part of its text, but for those that only repeat its folders."""
        asked = stored_query(view, record, self._book)
        above = folded(name for folder in folders for name in folder)
        tags = [tag for tag in asked.given if fold_tag(tag) not in above]
        return Query(" ".join([*tags, asked.text]), record.title, record.url)

    def _tags(self, record: Record, state: LabelState) -> set[str]:
        return {tag for tag, label in self._book.labels(record).items() if label.state == state}

    def _learn(self, record: Record, query: Query, folders: list[Folder], ours: set[str]) -> None:
        """`ours` are the names of the folders that Graffiti chose for it."""
        unreviewed = ours and ours - self._tags(record, "accepted")
        chosen = (folder for folder in folders if folder in self._names)
        if names := [self._names[f] for f in chosen if fold_tag(f[-1]) not in unreviewed]:
            example = Example(record.key, query.text, query.title, query.url, record.date, names)
            self._examples.append(example)

    def _consider(self, placed: Placed, query: Query) -> None:
        accepted = self._tags(placed.record, "accepted") & self._folders.keys()
        if len(accepted) == 1:
            self._accepted.append(self._moved(placed.change(), accepted.pop(), None))
        elif not self._policy.accepted_only:
            rejected = self._tags(placed.record, "rejected")
            names = self._names.items() if rejected else ()
            query.rejected = [name for folder, name in names if fold_tag(folder[-1]) in rejected]
            self._loose.append((placed.change(), query))

    def _moved(self, change: Change, name: str, score: float | None) -> Change:
        origin = self._file.entries[change.place][0].folder
        move = Move(origin, self._folders[fold_tag(name)], score, self._file.index_of(change.place))
        return replace(change, move=move)

    def changes(self, fit: Fit, progress: Progress) -> list[Change]:
        changes = list(self._accepted)
        line = SURE if self._policy.min_score is None else self._policy.min_score
        if self._loose and self._examples:
            progress("Learning your folders", None)
            suggest = fit(self._examples)
            for change, answer in answered(self._loose, suggest, progress, "Choosing folders"):
                if answer and (score := _alone(answer)) >= line:
                    changes.append(self._moved(change, answer[0].tag, score))
        self.unsure = len(self._loose) + len(self._accepted) - len(changes)
        return changes


def _alone(suggestions: list[Suggestion]) -> float:
    """The probability that the best folder fits and the second does not."""
    return suggestions[0].score * (1 - (suggestions[1].score if suggestions[1:] else 0))


def _earlier_moves(view: View, copy: BookmarkCopy) -> tuple[dict[str, set[str]], set[str]]:
    """The folded names of the folders that Graffiti ever chose for each bookmark, and the
    bookmarks whose move has reached this file: if one of those is loose, the user wants it so.

    Only a folder's own name counts, since a browser imports a file into a folder of its own.
    """
    chosen: dict[str, set[str]] = defaultdict(set)
    delivered: set[str] = set()
    for run in journal.runs(view):
        changes = journal.changes_of(view, run) if run.kind in journal.COPIED else []
        standing, has_arrived = set(), run.destination == copy.destination and not copy.is_new
        for change in changes:
            if change.move and change.move.score is not None:
                name = fold_tag(change.move.destination[-1])
                chosen[change.place].add(name)
                if change.state == "done":
                    standing.add(change.place)
                    folders = [entry.folder for entry in copy.file.entries.get(change.place, ())]
                    has_arrived |= any(f and fold_tag(f[-1]) == name for f in folders)
        delivered |= standing if has_arrived else set()
    return chosen, delivered


def _distinct_names(folders: Iterable[Folder]) -> dict[Folder, str]:
    """A folder's own name, which the model also looks for in the text; a shared one numbered."""
    ordered = sorted(folders)
    uses, taken = Counter(fold_tag(folder[-1]) for folder in ordered), set()
    names = {}
    for number, folder in enumerate(ordered):
        name = folder[-1] if uses[fold_tag(folder[-1])] == 1 else " / ".join(folder[-2:])
        names[folder] = name = f"{name} ({number})" if fold_tag(name) in taken else name
        taken.add(fold_tag(name))
    return names
