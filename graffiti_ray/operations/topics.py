"""Tags for a collection that lacks them: finding some, and declaring them."""

from collections.abc import Sequence

from graffiti_ray.document import join_text
from graffiti_ray.errors import UsageError
from graffiti_ray.models.spelling import learn_spelling
from graffiti_ray.models.topic import Topic
from graffiti_ray.operations.feedback import checked_tags
from graffiti_ray.operations.tags import changing_rules
from graffiti_ray.store.layout import Store
from graffiti_ray.store.tag_book import count_tags
from graffiti_ray.tags import rules
from graffiti_ray.tags.discovery.choosing import Discovered, Discovery, choose_topics
from graffiti_ray.tags.discovery.pages import Page, opening_length
from graffiti_ray.tags.rules import RuleChange

MOST_TOPICS = 200
_MOST_READ = 20_000  # documents, taken evenly from a larger store


def discover_topics(store: Store, count: int = 30) -> Discovery:
    """Topics that the store's tags leave uncovered. Needs no model, and changes nothing."""
    if not 1 <= count <= MOST_TOPICS:
        raise UsageError(f"Ask for 1 to {MOST_TOPICS} topics.")
    with store.documents.reading() as view:
        view.refuse_empty()
        book, records = view.book(), view.ordered()
        tags = [tag for tag, _ in count_tags(map(book.topics, records)).values()]
        records = records[:: -(-len(records) // _MOST_READ)]
        length, pages = opening_length(len(records)), []
        for record in records:
            text = view.text(record.id)
            opening = join_text(text.description, text.page[:length])[:length]
            pages.append(
                Page(record.title, opening, record.url, book.topics(record), record.private)
            )
    declared = book.declared_topics()
    names = [name for topic in declared for name in (topic.tag, *topic.variants)]
    spelling = learn_spelling([*tags, *(topic.tag for topic in declared)], ())
    return choose_topics(pages, count, [*tags, *book.banned()], names, spelling)


def adopt_topics(store: Store, topics: Sequence[Discovered]) -> list[RuleChange]:
    return declare_tags(
        store, [Topic(each.tag, "", tuple(each.variants), each.private) for each in topics]
    )


def declare_tags(store: Store, topics: Sequence[Topic]) -> list[RuleChange]:
    """They are suggested from now on, and count as the user's own."""
    with changing_rules(store, [topic.tag for topic in topics]) as (book, named, uses):
        rules.refuse_lists(named, book, uses)
        tidied = [
            Topic(
                tag,
                " ".join(topic.about.split()),
                tuple(checked_tags(topic.variants, store.settings.sources)),
                topic.private,
            )
            for tag, topic in zip(named, topics, strict=True)
        ]
        return rules.declare(book, tidied, uses)


def undeclare_tags(store: Store, tags: Sequence[str]) -> list[RuleChange]:
    """Documents that have the tags keep them."""
    with changing_rules(store, checked_tags(tags, store.settings.sources)) as (book, named, uses):
        return rules.undeclare(book, named, uses)
