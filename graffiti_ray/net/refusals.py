"""A site that answers "later": 429, or 503 with Retry-After."""

import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

from graffiti_ray.net.sites import Site

DEFAULT_PAUSE_S = 1.0  # after a 429 that names none
LONGEST_PAUSE_S = 86400.0


def heed_refusal(site: Site, status: int, headers: Mapping[str, str], max_wait_s: float) -> bool:
    """Pause the site if it says so. True if it is worth waiting to ask again."""
    pause = retry_after(headers) if status in (429, 503) else None
    if pause is None and status != 429:
        site.note_answer()
        return False
    site.note_refusal(DEFAULT_PAUSE_S if pause is None else pause)
    return (pause or 0) <= max_wait_s


def retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("Retry-After", "").strip()
    try:
        seconds = float(value) if value[:1].isdigit() else _moment(value) - time.time()
    except ValueError, OverflowError:
        return None
    return min(max(seconds, 0), LONGEST_PAUSE_S)


def _moment(date: str) -> float:
    """HTTP's dates are in UTC, also in asctime's form, which names no zone."""
    moment = parsedate_to_datetime(date)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
