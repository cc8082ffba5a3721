"""Tags for a collection that lacks them: finding some, and declaring them."""

from collections.abc import Sequence

from graffiti_ray.models.topic import Topic
from graffiti_ray.operations.feedback import checked_tags
from graffiti_ray.operations.tags import changing_rules
from graffiti_ray.store.layout import Store
from graffiti_ray.tags import changes
from graffiti_ray.tags.changes import RuleChange


def declare_tags(store: Store, topics: Sequence[Topic]) -> list[RuleChange]:
    """They are suggested from now on, and count as the user's own."""
    with changing_rules(store, [topic.tag for topic in topics]) as (book, named, uses):
        changes.refuse_lists(named, book, uses)
        tidied = [
            Topic(
                tag,
                " ".join(topic.about.split()),
                tuple(checked_tags(topic.variants, store.settings.sources)),
                topic.private,
            )
            for tag, topic in zip(named, topics, strict=True)
        ]
        return changes.declare(book, tidied, uses)


def undeclare_tags(store: Store, tags: Sequence[str]) -> list[RuleChange]:
    """Documents that have the tags keep them."""
    with changing_rules(store, checked_tags(tags, store.settings.sources)) as (book, named, uses):
        return changes.undeclare(book, named, uses)
