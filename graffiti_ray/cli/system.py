"""`graffiti start`, `stop` and `shutdown`."""

from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, progress_bar, say
from graffiti_ray.errors import UsageError

if TYPE_CHECKING:
    from graffiti_ray.operations.polling import Polled

TagsArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[TAG]...", help="Followed tags; by default, all.")
]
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
    from graffiti_ray.net.addresses import Allowance
    from graffiti_ray.operations import polling

    if resume and tags:
        raise UsageError("--resume goes on with the tags as they were: name none.")
    Allowance(allow_host or ())  # refuses a mistyped one before a store is created
    opened = common.open_store(store, create=not (tags or once))
    started = polling.start(
        opened, tags or [], allow_host or (), once=once, resume=resume, retry=retry
    )
    if retry:
        say(f"Trying {counted(started.retried, 'link')} again.")
    if once:
        with progress_bar() as progress:
            polled = polling.poll_once(opened, started.named, address, progress, say)
        _say_polled(polled)
        return
    with attach(opened, address, say, start=True) as system:
        with progress_bar() as progress:
            system.sync(progress)
        dashboard, token = system.dashboard()
    follows = started.follows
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
    from graffiti_ray.operations import polling

    stopped = polling.stop(common.open_store(store), tags or [])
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


def _say_polled(polled: Polled | None) -> None:
    if polled is None:
        say("Nothing is followed: see `graffiti follow --help`.")
        return
    for fault in polled.faults[:MOST_NAMED]:
        say(fault)
    if more := len(polled.faults[MOST_NAMED:]):
        say(f"And {more:,} more: `graffiti status` counts them by cause.")
    feeds, new = counted(polled.feeds, "feed"), counted(polled.new_documents, "new document")
    failed = "".join(f", {n:,} {status}" for status, n in polled.fetches.items() if status != "ok")
    say(f"Polled {feeds}: {new}, {counted(polled.fetches['ok'], 'page')} fetched{failed}.")
    if any("forbidden by robots.txt" in fault for fault in polled.faults):
        say("For a site of your own, set `ignore_robots` under [fetch], and use `start --retry`.")
    if polled.waiting:
        say(f"Still in the queue: {counted(polled.waiting, 'page')}.")
