"""The [fetch] and [crawl] sections of graffiti.toml."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from graffiti_ray.settings.ranges import Count, Positive, Seconds


class FetchSettings(Struct, frozen=True, forbid_unknown_fields=True):
    allow_hosts: tuple[str, ...] = ()  # private names, addresses or CIDR ranges
    max_bytes: Positive = 10_000_000  # after decompression
    max_redirects: Count = 10
    timeout_s: Seconds = 30.0
    site_connections: Positive = 2  # across all workers and hosts
    site_delay_s: Annotated[float, Meta(ge=0)] = 0.0
    max_wait_s: Seconds = 60.0  # a site that asks for a longer pause is left for later
    connections: Positive = 64  # of one worker
    contact: Annotated[str, Meta(pattern=r"\A[ -~]*\Z")] = ""  # goes into the User-Agent
    pdf_pages: Positive = 50  # only the first are read
    ignore_robots: tuple[str, ...] = ()  # your own hosts
    english_only: bool = False


class CrawlSettings(Struct, frozen=True, forbid_unknown_fields=True):
    poll_s: Seconds = 900.0
    feed_pages: Positive = 10
    followed_tags_only: bool = False  # ignore the categories that entries carry
    live_model: Literal["blend", "graffiti", "atr", "similar"] = "blend"  # the one that is scored
