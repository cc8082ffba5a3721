"""Rules for tags across the whole store: merges, ignored and declared tags, the vocabulary."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from graffiti_ray.document import Concept, fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.models.topic import Topic
from graffiti_ray.store.labels import LEARNT, Label
from graffiti_ray.store.records import Record

# Of tags merged into one, a document has the result if it has any of them.
MERGED_RANK = {"rejected": 0, "written": 1, "given": 2, "accepted": 3}
SUBTREE = "/*"  # "status/*" names every tag below "status"


class TagBook(Struct, dict=True, omit_defaults=True):
    """Labels are stored as they came and the rules apply on reading, so each can be undone."""

    merges: dict[str, str] = {}  # folded tag or subtree -> the tag or subtree that it becomes
    ignored: list[str] = []  # folded tags and subtrees
    concepts: dict[str, str] = {}  # URI -> label
    concept_aliases: dict[str, tuple[str, ...]] = {}  # URI -> its other labels
    notations: dict[str, str] = {}  # URI -> its code in a classification
    declared: dict[str, Topic] = {}  # by folded tag

    def add_concepts(self, concepts: Iterable[Concept]) -> None:
        for concept in concepts:
            self.concepts[concept.uri] = concept.label
            self.concept_aliases.pop(concept.uri, None)
            self.notations.pop(concept.uri, None)
            if concept.aliases:
                self.concept_aliases[concept.uri] = tuple(concept.aliases)
            if concept.notation:
                self.notations[concept.uri] = concept.notation
        self.__dict__.clear()  # what was worked out from the earlier concepts

    def merge(self, tag: str, into: str) -> None:
        if any(fold_tag(step) == fold_tag(tag) for step in self._merge_steps(into)):
            raise UsageError(f"“{into}” already stands for “{tag}”: nothing to merge.")
        self.merges[fold_tag(tag)] = into

    def merged(self, tag: str) -> str:
        *_, last = self._merge_steps(tag)
        return last

    def _merge_steps(self, tag: str) -> Iterator[str]:
        """The tag and all that it becomes. A rule applies once: a/* may be merged into a/all."""
        yield tag
        applied = set()
        while (rule := rule_for(tag, self.merges)) and rule not in applied:
            applied.add(rule)
            into = self.merges[rule]
            if rule.endswith(SUBTREE) and into.endswith(SUBTREE):
                into = into.removesuffix("*") + tag.split("/", rule.count("/"))[-1]
            yield (tag := into)

    def shown(self, tag: str) -> str:
        """After merges, and as its label if it names a concept."""
        if not self.merges and not self.concepts:
            return tag
        tag = self._concept_labels.get(fold_tag(tag), tag)
        if rule_for(tag, self.merges):
            tag = self.merged(tag)
        return self._concept_labels.get(fold_tag(tag), tag)

    def is_ignored(self, shown: str) -> bool:
        return bool(self.ignored) and rule_for(shown, self.ignored) is not None

    def is_topic(self, shown: str) -> bool:
        """Whether a tag is learnt and suggested."""
        in_vocabulary = not self.concepts or fold_tag(shown) in self._concept_labels
        return in_vocabulary and not self.is_ignored(shown)

    def banned(self) -> list[str]:
        """The ignored and merged names, which are never proposed as new tags."""
        return sorted(tag for tag in {*self.ignored, *self.merges} if not tag.endswith(SUBTREE))

    def declared_topics(self) -> list[Topic]:
        """After merges and without the ignored, in the order of their folded names."""
        topics: dict[str, Topic] = {}
        for _, topic in sorted(self.declared.items()):
            shown = self.shown(topic.tag)
            if self.is_topic(shown):
                earlier = topics.get(fold_tag(shown), Topic(shown, private=True))
                topics[fold_tag(shown)] = earlier.joined(topic)
        return [topics[folded] for folded in sorted(topics)]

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
    def aliases(self) -> dict[str, tuple[str, ...]]:
        """Other names by which a text mentions a tag, by shown tag."""
        known = self.concept_aliases
        aliases = {label: known[uri] for label, uri in self.uris.items() if uri in known}
        for topic in self.declared_topics():
            if topic.variants:
                aliases[topic.tag] = (*aliases.get(topic.tag, ()), *topic.variants)
        return aliases

    @cached_property
    def _concept_labels(self) -> dict[str, str]:
        return {fold_tag(name): label for label, uri in self.uris.items() for name in (label, uri)}


def rule_for(tag: str, rules: Container[str]) -> str | None:
    """The folded tag itself if it is among the rules, or else the nearest subtree that is."""
    parent = fold_tag(tag)
    if parent in rules:
        return parent
    while parent := parent.rpartition("/")[0]:
        if parent + SUBTREE in rules:
            return parent + SUBTREE
    return None


def count_tags(tag_lists: Iterable[Iterable[str]]) -> dict[str, tuple[str, int]]:
    """For each folded tag, its commonest spelling and its number of documents."""
    spellings: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for tag, count in Counter(tag for tags in tag_lists for tag in tags).items():
        spellings[fold_tag(tag)].append((-count, tag))
    return {
        folded: (min(counted)[1], -sum(count for count, _ in counted))
        for folded, counted in spellings.items()
    }
