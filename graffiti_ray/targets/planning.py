"""Which tags to write to which documents, and which to take out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched

from msgspec import Struct

from graffiti_ray.document import LabelState, fold_tag
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.progress import Progress
from graffiti_ray.store.documents import View
from graffiti_ray.store.labels import Label, written_form
from graffiti_ray.store.queries import is_untagged, stored_query
from graffiti_ray.targets.changes import Change, Placed, folded
from graffiti_ray.targets.labelling import taken_off

Suggest = Callable[[Sequence[Query]], list[list[Suggestion]]]
Spell = Callable[[str, str], str | None]  # of a tag and a place
BATCH = 2000
MOST_TAGS = 15
NEAR_MISS = 0.1  # the lowest score worth mentioning


class Policy(Struct, frozen=True):
    # Suggest also for documents that have tags. By default, only for a post that is named alone.
    complete: bool | None = None
    min_score: float | None = None  # by default, the verdict "yes"
    new_tags: bool = False
    model: str | None = None
    accepted_only: bool = False  # only what a person decided
    merges: bool = False  # carry out merges, and nothing else
    refile: bool = False  # move loose bookmarks into folders, and nothing else

    def is_sure(self, suggestion: Suggestion) -> bool:
        line = self.min_score
        return suggestion.verdict == "yes" if line is None else suggestion.score >= line


class Candidate(Struct):
    change: Change
    query: Query | None
    barred: set[str]  # folded: present, written before or rejected
    untagged: bool


class Planner:
    """Looks at the store once, and asks the model after that transaction is over."""

    def __init__(self, view: View, policy: Policy, spell: Spell) -> None:
        self.unsure = 0  # untagged, and left with no tag
        self.near_misses: list[Suggestion] = []  # the first few
        self.unspellable: set[str] = set()  # the tags that the target cannot hold
        self._candidates: list[Candidate] = []
        self._policy, self._spell_for, self._book = policy, spell, view.book()

    def consider(self, view: View, placed: Placed) -> None:
        book, policy, record = self._book, self._policy, placed.record
        change, labels = placed.change(), book.labels(record)
        there = folded(change.before) | {fold_tag(book.shown(tag)) for tag in change.before}
        rejected = {key for key, label in labels.items() if label.state == "rejected"}
        if policy.merges:
            self._merge(change, placed.present, rejected)
        else:
            self._remove(change, placed.present, taken_off(view, record))
            accepted = [label for label in labels.values() if label.state == "accepted"]
            for label in accepted if policy.accepted_only else [*accepted, *placed.carried]:
                barred = there | rejected | folded(change.added)
                if tag := self._add(change, label.tag, barred):
                    change.unreviewed |= {} if label.state == "accepted" else {tag: None}
        untagged = is_untagged(record, book)
        complete = placed.named_alone if policy.complete is None else policy.complete
        asks = (complete or untagged) and not (policy.merges or policy.accepted_only)
        if asks or not change.is_empty:
            query = stored_query(view, record, book) if asks else None
            self._candidates.append(Candidate(change, query, there | labels.keys(), untagged))

    def _add(self, change: Change, tag: str, barred: set[str]) -> str | None:
        """Returns its spelling in the target, if it was added."""
        if fold_tag(tag) in barred:
            return None
        spelled = self._spell(tag, change)
        if spelled is None or fold_tag(spelled) in barred:
            return None
        change.added[spelled] = "written"
        return spelled

    def _spell(self, tag: str, change: Change) -> str | None:
        spelled = self._spell_for(tag, change.place) or None
        if spelled is None:
            self.unspellable.add(tag)
        return spelled

    def _remove(self, change: Change, present: list[Label], rejected: list[str]) -> None:
        names, forms = folded(rejected), set(map(written_form, rejected))
        for label in present if rejected else ():
            # Graffiti wrote "slow food" as "slow-food" where a tag can have no space.
            respelled = label.state == "written" and written_form(label.tag) in forms
            if respelled or fold_tag(label.tag) in names:
                change.removed[label.tag] = label.state

    def _merge(self, change: Change, present: list[Label], rejected: set[str]) -> None:
        there = folded(change.before)
        states: dict[str, LabelState] = {}
        for label in present:
            into = self._book.merged(label.tag)
            tag = self._spell(into, change) if into != label.tag else None
            if tag and fold_tag(tag) != fold_tag(label.tag):
                change.removed[label.tag] = label.state
                if fold_tag(tag) not in rejected:
                    change.renamed[label.tag] = tag
                if fold_tag(tag) not in there | rejected and states.get(tag) != "given":
                    states[tag] = label.state
        change.added |= states

    def changes(self, suggest: Suggest, progress: Progress) -> list[Change]:
        asking = [(c, c.query) for c in self._candidates if c.query is not None]
        for candidate, suggestions in answered(asking, suggest, progress, "Choosing tags"):
            self._choose(candidate, suggestions)
        return [c.change for c in self._candidates if not c.change.is_empty]

    def _choose(self, candidate: Candidate, suggestions: list[Suggestion]) -> None:
        change = candidate.change
        for suggestion in suggestions:
            if self._policy.is_sure(suggestion):
                if tag := self._add(change, suggestion.tag, candidate.barred):
                    change.unreviewed[tag] = suggestion.score
                    candidate.barred.add(fold_tag(tag))
            elif suggestion.score >= NEAR_MISS and len(self.near_misses) < 3:
                self.near_misses.append(suggestion)
        self.unsure += candidate.untagged and not change.added


def answered[Asker](
    asking: Sequence[tuple[Asker, Query]], suggest: Suggest, progress: Progress, step: str
) -> Iterator[tuple[Asker, list[Suggestion]]]:
    for number, batch in enumerate(batched(asking, BATCH, strict=False)):
        progress(step, number * BATCH / len(asking))
        askers, queries = zip(*batch, strict=True)
        yield from zip(askers, suggest(list(queries)), strict=True)
