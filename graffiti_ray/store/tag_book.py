"""Rules for tags across the whole store: merges, ignored tags and the vocabulary."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from graffiti_ray.document import fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.store.labels import LEARNT, Label
from graffiti_ray.store.records import Record

# Of tags merged into one, a document has the result if it has any of them.
MERGED_RANK = {"rejected": 0, "written": 1, "given": 2, "accepted": 3}


class TagBook(Struct, dict=True):
    """Labels are stored as they came and the rules apply on reading, so each can be undone."""

    merges: dict[str, str] = {}  # folded tag -> the tag that it becomes
    ignored: list[str] = []  # folded
    concepts: dict[str, str] = {}  # URI -> label

    def merge(self, tag: str, into: str) -> None:
        step: str | None = into
        while step is not None:
            if fold_tag(step) == fold_tag(tag):
                raise UsageError(f"“{into}” already stands for “{tag}”: nothing to merge.")
            step = self.merges.get(fold_tag(step))
        self.merges[fold_tag(tag)] = into

    def merged(self, tag: str) -> str:
        while fold_tag(tag) in self.merges:
            tag = self.merges[fold_tag(tag)]
        return tag

    def shown(self, tag: str) -> str:
        """After merges, and as its label if it names a concept."""
        if not self.merges and not self.concepts:
            return tag
        tag = self.merged(self._concept_labels.get(fold_tag(tag), tag))
        return self._concept_labels.get(fold_tag(tag), tag)

    def is_topic(self, shown: str) -> bool:
        """Whether a tag is learnt and suggested."""
        folded = fold_tag(shown)
        return folded not in self.ignored and (not self.concepts or folded in self._concept_labels)

    def labels(self, record: Record) -> dict[str, Label]:
        """A document's labels by folded shown tag, ignored tags included."""
        labels = record.labels()
        if not self.merges and not self.concepts:
            return labels
        merged = {}
        for label in sorted(labels.values(), key=lambda label: MERGED_RANK[label.state]):
            shown = self.shown(label.tag)
            merged[fold_tag(shown)] = Label(shown, label.state, label.version)
        return merged

    def topics(self, record: Record) -> list[str]:
        """The tags that a document teaches."""
        labels = self.labels(record).values()
        return [label.tag for label in labels if label.state in LEARNT and self.is_topic(label.tag)]

    @cached_property
    def uris(self) -> dict[str, str]:
        """Each concept's URI by its shown label. A label that two share also shows the URI."""
        uses = Counter(fold_tag(label) for label in self.concepts.values())
        return {
            label if uses[fold_tag(label)] == 1 else f"{label} <{uri}>": uri
            for uri, label in self.concepts.items()
        }

    @cached_property
    def _concept_labels(self) -> dict[str, str]:
        return {fold_tag(name): label for label, uri in self.uris.items() for name in (label, uri)}


def count_tags(tag_lists: Iterable[Iterable[str]]) -> dict[str, tuple[str, int]]:
    """For each folded tag, its commonest spelling and its number of documents."""
    spellings: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for tag, count in Counter(tag for tags in tag_lists for tag in tags).items():
        spellings[fold_tag(tag)].append((-count, tag))
    return {
        folded: (min(counted)[1], -sum(count for count, _ in counted))
        for folded, counted in spellings.items()
    }
