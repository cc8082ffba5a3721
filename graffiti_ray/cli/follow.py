"""`graffiti follow` and `graffiti unfollow`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, say
from graffiti_ray.errors import SourceError, UsageError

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
    from graffiti_ray.crawl import following
    from graffiti_ray.crawl.addresses import Allowance
    from graffiti_ray.store.running import read_status

    names, templates, allowed = tags or [], feed or [], allow_host or []
    if popular:
        if not templates:
            raise UsageError("Say where the tags' feeds are: add --feed TEMPLATE.")
        names = names + following.popular_tags(common.open_store(store).documents, popular)
        if not names:
            raise UsageError("The store has no tags yet: name the tags, or `add` tagged documents.")
    if names and templates:
        feeds = list(_tag_feeds(names, templates, store))
    else:
        feeds = [found for name in names + templates for found in _plain_feeds(name, store)]
    if not feeds:
        raise UsageError("Nothing to follow: name tags and --feed TEMPLATE, or a feed's URL.")
    Allowance([*allowed, *(host for _, _, typed in feeds for host in typed)])  # refuses typos

    opened = common.open_store(store, create=True)
    with opened.documents.editing() as edit:
        following.add_feeds(edit, ((tag, url, [*typed, *allowed]) for tag, url, typed in feeds))
    count = len({tag for tag, _, _ in feeds if tag})
    status = read_status(opened)
    then = "" if status and status.started else " `graffiti start` begins to poll."
    say(f"Following {counted(count, 'tag') if count else counted(len(feeds), 'feed')}.{then}")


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
    from graffiti_ray.crawl.following import remove_follows

    with common.open_store(store).documents.editing() as edit:
        count = remove_follows(edit, tags)
    say(f"Unfollowed {count:,}; the documents stay in the store.")


# The tag if any, the feed's URL, and its host if the user typed it.
Feed = tuple[str | None, str, list[str]]


def _tag_feeds(names: list[str], templates: list[str], store: Path | None) -> Iterator[Feed]:
    from graffiti_ray.crawl.addresses import host_of
    from graffiti_ray.crawl.templates import feed_url
    from graffiti_ray.identity import is_web_url
    from graffiti_ray.sources.cleaning import distinct_tags

    tags = distinct_tags(name.strip().removesuffix(",") for name in names)
    longest = common.settings_at(store).sources.max_tag_length
    if not tags or any(len(tag) > longest for tag in tags):
        raise UsageError(f"A tag has 1 to {longest} characters (the setting max_tag_length).")
    if any(map(is_web_url, tags)):
        raise UsageError(
            "With --feed, name only tags; follow plain feeds in a command of their own."
        )
    for template in templates:
        one, other = feed_url(template, "a"), feed_url(template, "b")
        if one == other and len(tags) > 1:
            raise UsageError("Put {tag} in the template, or every tag would get the same entries.")
        typed = [host_of(one)] if host_of(one) == host_of(other) else []
        owners: dict[str, str] = {}
        for tag in tags:
            url = feed_url(template, tag)
            if owners.setdefault(url, tag) != tag:
                raise UsageError(
                    f"“{owners[url]}” and “{tag}” would get the same feed from this preset: follow"
                    " one of them with its own feed's URL."
                )
            yield tag, url, typed


def _plain_feeds(name: str, store: Path | None) -> list[Feed]:
    from graffiti_ray.crawl.addresses import host_of
    from graffiti_ray.crawl.templates import feed_url
    from graffiti_ray.identity import is_web_url
    from graffiti_ray.sources.opml import feed_urls

    if not is_web_url(name):
        path = Path(name).expanduser()
        if not path.is_file() and path.suffix.lower() not in (".opml", ".xml"):
            raise UsageError(
                f"“{name}” is no URL or OPML file: give both tags and --feed TEMPLATE."
            )
        listed = feed_urls(path.read_bytes())
    elif (url := feed_url(name, "a")) != feed_url(name, "b"):
        raise UsageError("Name the tags that fill in {tag}, or use --popular N.")
    elif not url.partition("?")[0].lower().endswith(".opml"):
        return [(None, url, [host_of(url)])]
    else:
        from graffiti_ray.crawl.direct import download

        listed = feed_urls(download(url, common.settings_at(store).fetch))
    if not (feeds := [url for url in listed if host_of(url)]):
        raise SourceError("That OPML list names no feed.")
    return [(None, url, []) for url in feeds]
