"""`graffiti start`, `stop` and `shutdown`."""

import time
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, progress_bar, say
from graffiti_ray.errors import UsageError

if TYPE_CHECKING:
    from graffiti_ray.store.layout import Store

TagsArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[TAG]...", help="Followed tags; by default, all.")
]
STOP_WAIT_S = 2
MOST_NAMED = 20


def start(
    tags: TagsArgument = None,
    once: Annotated[
        bool, typer.Option("--once", help="Poll every feed, fetch what they list, and return.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on as before: stopped tags stay stopped.")
    ] = False,
    retry: Annotated[
        bool, typer.Option("--retry", help="Try the feeds' dead and skipped links again now.")
    ] = False,
    allow_host: common.AllowHostOption = None,
    store: common.StoreOption = None,
    address: common.AddressOption = None,
) -> None:
    """Keep polling the followed feeds and retraining, in the background.

    \b
    Examples:
      graffiti start
      graffiti start --once python
    """
    from actors.runtime.system import attach
    from graffiti_ray.crawl import following
    from graffiti_ray.net.addresses import Allowance
    from graffiti_ray.store.follows import read_follows

    if resume and tags:
        raise UsageError("--resume goes on with the tags as they were: name none.")
    Allowance(allow_host or ())
    opened = common.open_store(store, create=not (tags or once))
    running = _is_started(opened)
    with opened.documents.editing() as edit:
        following.allow_while_started(edit, allow_host or (), running=running or resume)
        if not resume:
            started = following.start_follows(edit, tags or [], only=not (running or once))
        follows = read_follows(edit)
        retried = following.retry_links(edit, tags or []) if retry else 0
    if retry:
        say(f"Trying {counted(retried, 'link')} again.")
    if once:
        _poll_once(opened, address, sorted(started) if tags else None)
        return
    with attach(opened, address, say, start=True) as system:
        with progress_bar() as progress:
            system.sync(progress)
        dashboard, token = system.dashboard()
    stopped = sum(follow.stopped for follow in follows.values())
    crawling = f"{len(follows) - stopped:,} crawling, {stopped:,} stopped"
    print(f"Graffiti is running: {crawling if follows else 'nothing is followed yet'}.", flush=True)
    if dashboard:
        print(f"Dashboard: {dashboard} (it asks for the token in {token})", flush=True)
    add = "" if follows else "`graffiti follow` adds feeds, "
    say(f"{add}`graffiti status` shows how it goes, and `graffiti shutdown` ends it.")


def stop(tags: TagsArgument = None, store: common.StoreOption = None) -> None:
    """Halt polling and fetching. The queue is kept, and `start` goes on with it.

    \b
    Example:
      graffiti stop python
    """
    from graffiti_ray.crawl.following import stop_follows
    from graffiti_ray.store.running import read_status

    opened = common.open_store(store)
    with opened.documents.editing() as edit:
        stopped = stop_follows(edit, tags or [])
    # The Master passes it on by itself; a host that is away must not hold up this command.
    deadline = time.monotonic() + STOP_WAIT_S
    while (status := read_status(opened)) and time.monotonic() < deadline:
        if all(stopped.isdisjoint(worker.tags) for worker in status.workers):
            break
        time.sleep(0.02)
    say(
        f"Stopped {counted(len(stopped), 'tag') if tags else 'crawling'}; `graffiti start` goes on."
    )


def shutdown(store: common.StoreOption = None, address: common.AddressOption = None) -> None:
    """End what `start` left running. Nothing is lost.

    \b
    Example:
      graffiti shutdown
    """
    from actors.runtime.system import attach

    with attach(common.open_store(store), address, say) as system:
        say("Shut down." if system.shutdown() else "Nothing was running.")


def _is_started(store: Store) -> bool:
    from graffiti_ray.store.running import read_status

    status = read_status(store)
    return bool(status and status.started)


def _poll_once(store: Store, address: str | None, tags: list[str] | None) -> None:
    from actors.runtime.system import attach
    from graffiti_ray.crawl.feed_polls import feed_faults
    from graffiti_ray.store.follows import read_follows

    with store.documents.reading() as view:
        follows = {t: f for t, f in read_follows(view).items() if tags is None or t in tags}
        before = {record.id: record.fetch for record in view.records()}
    count = store.documents.environment.count
    if not (follows or count("links") or count("pending")):
        say("Nothing is followed: see `graffiti follow --help`.")
        return
    with attach(store, address, say, training=False) as system, progress_bar() as progress:
        system.poll_once(tags, progress)
    with store.documents.reading() as view:
        faults = [
            f"Feed of {follow.tag}: {fault}"
            for tag, follow in follows.items()
            for fault in feed_faults(view, tag, follow)
        ]
        new, fetches = 0, []
        for record in view.records():
            new += record.id not in before
            if record.fetch and record.fetch != before.get(record.id):
                fetches.append((record.name, record.fetch))
    faults += [f"{f.status.capitalize()} link {url}: {f.cause}" for url, f in fetches if f.cause]
    for fault in faults[:MOST_NAMED]:
        say(fault)
    if more := len(faults[MOST_NAMED:]):
        say(f"And {more:,} more: `graffiti status` counts them by cause.")
    feeds = counted(sum(len(follow.feeds) for follow in follows.values()), "feed")
    statuses = Counter(fetch.status for _, fetch in fetches)
    pages = counted(statuses.pop("ok", 0), "page")
    failed = "".join(f", {number:,} {status}" for status, number in statuses.items())
    say(f"Polled {feeds}: {counted(new, 'new document')}, {pages} fetched{failed}.")
    if any("forbidden by robots.txt" in fault for fault in faults):
        say("For a site of your own, set `ignore_robots` under [fetch], and use `start --retry`.")
    if left := count("links"):
        say(f"Still in the queue: {counted(left, 'page')}.")
