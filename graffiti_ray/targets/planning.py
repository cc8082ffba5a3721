"""Which tags to write to which documents."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from msgspec import Struct

from graffiti_ray.document import LabelState, fold_tag
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.store.documents import View
from graffiti_ray.store.labels import Label
from graffiti_ray.store.layout import Store
from graffiti_ray.store.queries import is_untagged, stored_query
from graffiti_ray.store.records import Record
from graffiti_ray.targets.changes import Change, folded

Suggest = Callable[[Sequence[Query]], list[list[Suggestion]]]
Spell = Callable[[str, str], str]  # of a tag and a place
BATCH = 256
MOST_TAGS = 15
NEAR_MISS = 0.1  # the lowest score worth mentioning


class Policy(Struct, frozen=True):
    complete: bool = False  # also documents that have tags
    min_score: float | None = None  # by default, the verdict "yes"
    new_tags: bool = False
    model: str | None = None
    merges: bool = False  # carry out merges, and nothing else


class Candidate(Struct):
    change: Change
    query: Query | None
    barred: set[str]  # folded: present, written before or rejected
    private: bool
    untagged: bool


class Planner:
    """Looks at the store once, and asks the model after that transaction is over."""

    def __init__(self, view: View, policy: Policy, spell: Spell) -> None:
        self.unsure = 0  # asked about, and left with no tag
        self.near_misses: list[Suggestion] = []  # the first few
        self.candidates: list[Candidate] = []
        self._policy, self._spell, self._book = policy, spell, view.book()
        self._public: set[str] = folded(self._book.uris)
        self._private: set[str] = set()
        for record in view.records():
            topics = folded(self._book.topics(record))
            (self._private if record.private else self._public).update(topics)

    def consider(
        self,
        view: View,
        record: Record,
        place: str,
        present: list[Label],
        carried: Iterable[Label] = (),
    ) -> None:
        """`present` are its labels in the target; `carried` go there again, if still valid."""
        book, policy = self._book, self._policy
        change = Change(record.id, record.name, place, [label.tag for label in present], {})
        labels = book.labels(record)
        there = folded(change.before) | {fold_tag(book.shown(tag)) for tag in change.before}
        rejected = {key for key, label in labels.items() if label.state == "rejected"}
        accepted = [] if policy.merges else [x for x in labels.values() if x.state == "accepted"]
        for label in [*carried, *accepted]:
            tag = self._spell(label.tag, place)
            if folded([tag, label.tag]).isdisjoint(there | rejected):
                change.added[tag] = "written"
        if policy.merges:
            self._merge(change, present, rejected)
        untagged = is_untagged(record, book)
        asks = not policy.merges and (policy.complete or untagged)
        if asks or change.added or change.removed:
            query = stored_query(view, record, book) if asks else None
            # A draft is private only until it is published.
            private = record.private and not record.extras.get("draft")
            self.candidates.append(
                Candidate(change, query, there | labels.keys(), private, untagged)
            )

    def _merge(self, change: Change, present: list[Label], rejected: set[str]) -> None:
        there = folded(change.before)
        states: dict[str, LabelState] = {}
        for label in present:
            into = self._book.merged(label.tag)
            tag = self._spell(into, change.place)
            if fold_tag(tag) != fold_tag(label.tag) and into != label.tag:
                change.removed[label.tag] = label.state
                if fold_tag(tag) not in there | rejected and states.get(tag) != "given":
                    states[tag] = label.state
        change.added |= states

    def changes(
        self, suggest: Suggest, progress: Callable[[str, float | None], None]
    ) -> list[Change]:
        asking = [(c, c.query) for c in self.candidates if c.query is not None]
        for start in range(0, len(asking), BATCH):
            progress("Choosing tags", start / len(asking))
            batch = asking[start : start + BATCH]
            answers = suggest([query for _, query in batch])
            for (candidate, _), suggestions in zip(batch, answers, strict=True):
                self._choose(candidate, suggestions)
        return [c.change for c in self.candidates if c.change.added or c.change.removed]

    def _choose(self, candidate: Candidate, suggestions: list[Suggestion]) -> None:
        change, line = candidate.change, self._policy.min_score
        for suggestion in suggestions:
            tag = self._book.shown(suggestion.tag)  # the model may be older than a merge
            spelled = self._spell(tag, change.place)
            sure = suggestion.verdict == "yes" if line is None else suggestion.score >= line
            near = not sure and suggestion.score >= NEAR_MISS
            if sure and self._allows(tag, candidate) and fold_tag(spelled) not in candidate.barred:
                change.added[spelled] = "written"
                candidate.barred.add(fold_tag(spelled))
            elif near and self._allows(tag, candidate) and len(self.near_misses) < 3:
                self.near_misses.append(suggestion)
        self.unsure += candidate.untagged and not change.added

    def _allows(self, tag: str, candidate: Candidate) -> bool:
        key = fold_tag(tag)
        if key in candidate.barred or not self._book.is_topic(tag):
            return False
        if key in self._public:
            return True
        return candidate.private if key in self._private else self._policy.new_tags


def model_of(store: Store, policy: Policy, k: int | None = MOST_TAGS) -> Suggest:
    """Loads the model only if there is something to ask."""

    @cache
    def tagger() -> Any:
        from graffiti_ray.models.tag_model import TagModel

        return TagModel.load(store.path)

    return lambda queries: tagger().suggest_batch(
        queries, k=k, model=policy.model, known_only=not policy.new_tags
    )
