"""A store in figures. Needs nothing running."""

from collections import Counter

from msgspec import Struct

from graffiti_ray.document import fold_tag
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import Published, is_current, read_published
from graffiti_ray.store.running import SystemStatus, read_status
from graffiti_ray.store.terms import TermStore


class Summary(Struct):
    store: str
    documents: int
    tagged: int
    tags: int
    terms: int
    running: bool
    pending: int  # documents to tokenise
    links: int  # pages to fetch
    failed_links: dict[str, int]  # by "status: cause"
    model: Published | None
    model_current: bool
    system: SystemStatus | None


def summarise(store: Store) -> Summary:
    documents = tagged = 0
    tags: set[str] = set()
    failed: Counter[str] = Counter()
    with store.documents.reading() as view:
        book = view.book()
        for record in view.records():
            topics = book.topics(record)
            documents += 1
            tagged += bool(topics)
            tags.update(topics)
            if record.fetch and record.fetch.status != "ok":
                failed[f"{record.fetch.status}: {record.fetch.cause}"] += 1
    system = read_status(store)
    return Summary(
        store=str(store.path),
        documents=documents,
        tagged=tagged,
        tags=len(set(map(fold_tag, tags))),
        terms=len(TermStore(store.terms_path)),
        running=system is not None,
        pending=store.documents.environment.count("pending"),
        links=store.documents.environment.count("links"),
        failed_links=dict(failed.most_common()),
        model=read_published(store),
        model_current=is_current(store),
        system=system,
    )
