"""A store in figures. Needs nothing running."""

from collections import Counter

from msgspec import Struct

from graffiti_ray.crawl.feed_polls import feed_faults
from graffiti_ray.crawl.live_score import tally_predictions
from graffiti_ray.crawl.pages import waiting_links
from graffiti_ray.document import fold_tag
from graffiti_ray.models.tally import Tally
from graffiti_ray.store.follows import read_follows
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import Published, is_current, read_published
from graffiti_ray.store.running import SystemStatus, read_status
from graffiti_ray.store.terms import TermStore
from graffiti_ray.store.view import View
from graffiti_ray.system.retraining import MOST_CHANGES, count_changes, why_train


class Followed(Struct):
    tag: str  # or a plain feed's name
    state: str  # "crawling", "starting", "stopped", or "idle" when nothing polls it
    host: str | None
    worker: str | None
    documents: int | None  # None for a plain feed
    queue: int
    error: str | None
    score: float | None


class Summary(Struct):
    store: str
    documents: int
    tagged: int
    tags: int
    declared: int  # tags, with or without documents
    terms: int
    running: bool
    pending: int  # documents to tokenise
    links: int  # pages to fetch
    failed_links: dict[str, int]  # by "status: cause"
    model: Published | None
    model_current: bool  # whether `train` would change nothing
    learnt: int  # documents that changed since the last training, and count already
    not_learnt: int  # those beyond what a model can learn on top of its training
    training_due: str | None  # why, if it is
    system: SystemStatus | None
    followed: list[Followed]
    live_score: float | None  # over all tags


def summarise(store: Store) -> Summary:
    documents = tagged = 0
    uses: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    last_failure: dict[str, str] = {}
    system = read_status(store)
    with store.documents.reading() as view:
        book = view.book()
        for record in view.records():
            topics = book.topics(record)
            documents += 1
            tagged += bool(topics)
            uses.update(map(fold_tag, topics))
            if record.fetch and record.fetch.status != "ok":
                failed[f"{record.fetch.status}: {record.fetch.cause}"] += 1
                last_failure |= dict.fromkeys(record.labels(), f"page: {record.fetch.cause}")
        tallies = {fold_tag(tag): tally for tag, tally in tally_predictions(view).items()}
        followed = _followed(view, system, uses, last_failure, tallies)
    reason, published = why_train(store), read_published(store)
    changes = count_changes(store) if published and reason != "unusable model" else 0
    learnt = min(changes, MOST_CHANGES)
    return Summary(
        store=str(store.path),
        documents=documents,
        tagged=tagged,
        tags=len(uses),
        declared=len(book.declared_topics()),
        terms=len(TermStore(store.terms_path)) if store.terms_path.exists() else 0,
        running=system is not None,
        pending=store.documents.environment.count("pending"),
        links=store.documents.environment.count("links"),
        failed_links=dict(failed.most_common()),
        model=published,
        model_current=is_current(store),
        learnt=learnt,
        not_learnt=tagged if reason in ("no model", "unusable model") else changes - learnt,
        training_due=reason,
        system=system,
        followed=followed,
        live_score=sum(tallies.values(), Tally()).score,
    )


def _followed(
    view: View,
    system: SystemStatus | None,
    uses: Counter[str],
    last_failure: dict[str, str],
    tallies: dict[str, Tally],
) -> list[Followed]:
    follows, book, rows = read_follows(view), view.book(), []
    queues = Counter(link.tag for link in (waiting_links(view) if follows else ()))
    owners = {tag: worker for worker in (system.workers if system else ()) for tag in worker.tags}
    unowned = "starting" if system and system.started else "idle"
    for tag, follow in sorted(follows.items()):
        owner, shown = owners.get(tag), fold_tag(book.shown(follow.tag))
        feed_errors = (f"feed: {fault}" for fault in feed_faults(view, tag, follow))
        row = Followed(
            tag=follow.tag,
            state="stopped" if follow.stopped else "crawling" if owner else unowned,
            host=owner.host if owner else None,
            worker=owner.name if owner else None,
            documents=None if follow.plain else uses[shown],
            queue=queues[tag],
            error=next(feed_errors, last_failure.get(tag)),
            score=tallies.get(shown, Tally()).score,
        )
        rows.append(row)
    return rows
