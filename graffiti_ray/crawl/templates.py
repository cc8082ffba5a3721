"""From a tag and a template, or a preset's name, to the URL of the tag's feed."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from graffiti_ray.crawl.addresses import host_of
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import is_web_url


def _slug(tag: str) -> str:
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", tag.lower()))
    return "-".join(re.findall(r"[^\s!-/:-@\[-^`{-~]+", unicodedata.normalize("NFC", bare)))


def _hyphenated(tag: str) -> str:
    return "-".join(tag.lower().split())


def _hashtag(tag: str) -> str:
    return "".join(tag.lstrip("#").split())


class Preset(NamedTuple):
    path: str
    site: str = ""  # the user names it if there is none
    spell: Callable[[str], str] = str  # as the site writes a tag in its URLs


STACK_EXCHANGE = "/feeds/tag?tagnames={tag}&sort=newest"
PRESETS = {
    "wordpress": Preset("/tag/{tag}/feed/", spell=_slug),
    "ghost": Preset("/tag/{tag}/rss/", spell=_slug),
    "hugo": Preset("/tags/{tag}/index.xml", spell=_hyphenated),
    "mastodon": Preset("/tags/{tag}.rss?limit=200", spell=_hashtag),
    "shaarli": Preset("/feed/atom?searchtags={tag}"),
    "linkding": Preset("/feeds/shared?q=%23{tag}"),
    "stackexchange": Preset(STACK_EXCHANGE, spell=_hyphenated),
    "stackoverflow": Preset(STACK_EXCHANGE, "stackoverflow.com", _hyphenated),
    "devto": Preset("/feed/tag/{tag}", "dev.to", _hashtag),
    "medium": Preset("/feed/tag/{tag}", "medium.com", _slug),
    "pinboard": Preset("/rss/t:{tag}/?count=400", "feeds.pinboard.in"),
    "hatena": Preset("/q/{tag}?target=tag&mode=rss&sort=recent", "b.hatena.ne.jp"),
}


def feed_url(template: str, tag: str) -> str:
    """`template` is a URL with `{tag}`, a preset, or PRESET:SITE."""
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
        tag = preset.spell(tag) or tag
    # A browser's address bar escapes the braces.
    url = re.sub(r"\{tag\}|%7Btag%7D", quote(tag, safe=""), template.strip(), flags=re.I)
    if unknown := re.search(r"\{\w*\}", url):
        raise UsageError(f"A template has only {{tag}} to fill in, not {unknown[0]}.")
    if not is_web_url(url) or not host_of(url):
        raise UsageError("The feed's address is no valid http(s) URL.")
    return url


def names_tag(url: str, tag: str) -> bool:
    """Whether the URL's path or query has the tag as whole words, in any site's spelling."""
    parts = urlsplit(url)
    words = _slug(unquote(f"{parts.path}?{parts.query}"))
    return any(f"-{name}-" in f"-{words}-" for name in (_slug(tag), _slug(_hashtag(tag))))
