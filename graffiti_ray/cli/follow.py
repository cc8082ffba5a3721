"""`graffiti follow` and `graffiti unfollow`."""

from typing import Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, say
from graffiti_ray.errors import UsageError

FEED_HELP = (
    "A feed's URL, with {tag} where the tag goes; or a preset: wordpress:SITE, ghost:SITE,"
    " hugo:SITE, mastodon:SITE, shaarli:SITE, linkding:SITE, stackexchange:SITE, stackoverflow,"
    " devto, medium, pinboard, hatena. Repeatable."
)


def follow(
    tags: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TAG]...", help="Without --feed: URLs of feeds or sites, or OPML lists."
        ),
    ] = None,
    feed: Annotated[
        list[str] | None, typer.Option("--feed", metavar="TEMPLATE", help=FEED_HELP)
    ] = None,
    popular: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Follow the store's N commonest tags."),
    ] = None,
    allow_host: common.AllowHostOption = None,
    store: common.StoreOption = None,
) -> None:
    """Follow tags through their feeds, or follow plain feeds. `start` polls them.

    \b
    Examples:
      graffiti follow python rust --feed "https://example.org/tag/{tag}/feed/"
      graffiti follow --popular 20 --feed mastodon:example.org
      graffiti follow https://example.org/ subscriptions.opml
    """
    from graffiti_ray.operations import following

    names, templates = tags or [], feed or []
    if popular:
        if not templates:
            raise UsageError("Say where the tags' feeds are: add --feed TEMPLATE.")
        names = names + following.popular_tags(common.open_store(store), popular)
        if not names:
            raise UsageError("The store has no tags yet: name the tags, or `add` tagged documents.")
    feeds = following.find_feeds(names, templates, common.settings_at(store), allow_host or [])
    done = following.follow(common.open_store(store, create=True), feeds)
    what = counted(done.tags, "tag") if done.tags else counted(done.feeds, "feed")
    say(f"Following {what}." + ("" if done.is_polling else " `graffiti start` begins to poll."))


def unfollow(
    tags: Annotated[
        list[str], typer.Argument(metavar="TAG...", help="Tags, or feeds by name or URL.")
    ],
    store: common.StoreOption = None,
) -> None:
    """Stop following tags or feeds. Their documents stay.

    \b
    Example:
      graffiti unfollow rust
    """
    from graffiti_ray.operations import following

    count = following.unfollow(common.open_store(store), tags)
    say(f"Unfollowed {count:,}; the documents stay in the store.")
