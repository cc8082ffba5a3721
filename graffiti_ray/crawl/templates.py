"""From a tag and a template, or a preset's name, to the URL of the tag's feed."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from graffiti_ray.crawl import slugs
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import is_web_url
from graffiti_ray.net.url_parts import host_of


class Preset(NamedTuple):
    path: str
    site: str = ""  # the user names it if there is none
    spell: Callable[[str], str] = str  # as the site writes a tag in its URLs
    unescaped: str = ""


STACK_EXCHANGE = "/feeds/tag?tagnames={tag}&sort=newest"
PRESETS = {
    "wordpress": Preset("/tag/{tag}/feed/", spell=slugs.wordpress),
    "ghost": Preset("/tag/{tag}/rss/", spell=slugs.slug),
    "hugo": Preset("/tags/{tag}/index.xml", spell=slugs.hugo, unescaped="/"),
    "mastodon": Preset("/tags/{tag}.rss?limit=200", spell=slugs.hashtag),
    # These two have no older pages.
    "shaarli": Preset("/feed/atom?searchtags={tag}&nb=10000"),
    "linkding": Preset("/feeds/shared?q=%23{tag}&limit=10000", spell=slugs.hyphenated),
    "stackexchange": Preset(STACK_EXCHANGE, spell=slugs.hyphenated),
    "stackoverflow": Preset(STACK_EXCHANGE, "stackoverflow.com", slugs.hyphenated),
    "devto": Preset("/feed/tag/{tag}", "dev.to", slugs.devto),
    "medium": Preset("/feed/tag/{tag}", "medium.com", slugs.slug),
    "pinboard": Preset("/rss/t:{tag}/?count=400", "feeds.pinboard.in"),
    "hatena": Preset("/q/{tag}?target=tag&mode=rss&sort=recent", "b.hatena.ne.jp"),
}


def feed_url(template: str, tag: str) -> str:
    """`template` is a URL with `{tag}`, a preset, or PRESET:SITE."""
    unescaped = ""
    if not is_web_url(template):
        name, _, site = template.partition(":")
        preset = PRESETS.get(name.lower())
        if preset is None:
            raise UsageError(
                f"“{name}” is no http(s) URL and no preset; the presets are {', '.join(PRESETS)}."
            )
        if not (site := site or preset.site):
            raise UsageError(f"Name the site too, as in --feed {name}:example.org.")
        template = (site if "://" in site else f"https://{site}").rstrip("/") + preset.path
        tag, unescaped = preset.spell(tag) or tag, preset.unescaped
    # A browser's address bar escapes the braces.
    url = re.sub(r"\{tag\}|%7Btag%7D", quote(tag, unescaped), template.strip(), flags=re.I)
    if unknown := re.search(r"\{\w*\}", url):
        raise UsageError(f"A template has only {{tag}} to fill in, not {unknown[0]}.")
    if not is_web_url(url) or not host_of(url):
        raise UsageError("The feed's address is no valid http(s) URL.")
    return url
