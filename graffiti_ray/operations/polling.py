"""Starting and stopping the followed feeds, and polling them once."""

import time
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from graffiti_ray.crawl import following
from graffiti_ray.crawl.feed_polls import feed_faults
from graffiti_ray.progress import Notify, Progress
from graffiti_ray.store.follows import Follow, read_follows
from graffiti_ray.store.layout import Store
from graffiti_ray.store.running import is_started, read_status

STOP_WAIT_S = 2


class Started(Struct):
    follows: dict[str, Follow]  # all, by folded tag
    named: list[str] | None  # the folded tags that were asked for; None for all
    retried: int  # links


class Polled(Struct):
    feeds: int
    new_documents: int
    fetches: Counter[str]  # by status
    faults: list[str]  # of feeds and links, a sentence each
    waiting: int  # pages that are still in the queue


def start(
    store: Store,
    names: Sequence[str],
    allow_hosts: Sequence[str],
    *,
    once: bool,
    resume: bool,
    retry: bool,
) -> Started:
    """Note in the store what is to be crawled. This starts no system."""
    running, named = is_started(store), None
    with store.documents.editing() as edit:
        following.allow_while_started(edit, allow_hosts, running=running or resume)
        if not resume:
            tags = following.start_follows(edit, names, only=not (running or once))
            named = sorted(tags) if names else None
        retried = following.retry_links(edit, names) if retry else 0
        return Started(read_follows(edit), named, retried)


def stop(store: Store, names: Sequence[str]) -> set[str]:
    """The named ones, or all. Gives their folded tags."""
    with store.documents.editing() as edit:
        stopped = following.stop_follows(edit, names)
    # The Master passes it on by itself; a host that is away must not hold up the caller.
    deadline = time.monotonic() + STOP_WAIT_S
    while (status := read_status(store)) and time.monotonic() < deadline:
        if all(stopped.isdisjoint(worker.tags) for worker in status.workers):
            break
        time.sleep(0.02)
    return stopped


def poll_once(
    store: Store, tags: list[str] | None, address: str | None, progress: Progress, notify: Notify
) -> Polled | None:
    """None if nothing is followed or waiting."""
    from actors.runtime.system import attach

    with store.documents.reading() as view:
        follows = {t: f for t, f in read_follows(view).items() if tags is None or t in tags}
        if not (follows or view.count("links") or view.count("pending")):
            return None
        before = {record.id: record.fetch for record in view.records()}
    with attach(store, address, notify, training=False) as system:
        system.poll_once(tags, progress)
    with store.documents.reading() as view:
        faults = [
            f"Feed of {follow.tag}: {fault}"
            for tag, follow in follows.items()
            for fault in feed_faults(view, tag, follow)
        ]
        new, fetches = 0, Counter[str]()
        for record in view.records():
            new += record.id not in before
            if record.fetch and record.fetch != before.get(record.id):
                fetches[record.fetch.status] += 1
                if record.fetch.cause:
                    faults.append(record.fetch.describe(record.name))
        feeds = sum(len(follow.feeds) for follow in follows.values())
        return Polled(feeds, new, fetches, faults, view.count("links"))
