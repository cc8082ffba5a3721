"""Dates as exports write them, to YYYY-MM-DD or YYYY-MM-DDTHH:MM:SSZ."""

import re
from datetime import UTC, date, datetime

NUMERIC_DATE = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d\d)\b")
EPOCH = re.compile(r"\d{9,19}(\.\d+)?")
YEAR_5000 = 1e11


def normal_date(value: object, day_first: bool | None = None) -> str | None:
    """None for no date. Raises ValueError for one that is unreadable or ambiguous."""
    text = "" if value is None else str(value).strip()
    if text.lower() in ("", "0", "-", "null", "none", "n/a", "na", "nan"):
        return None
    try:
        moment = _parse(text, day_first)
        if not isinstance(moment, datetime):
            return moment.isoformat()
        if moment.tzinfo:
            moment = moment.astimezone(UTC)
    except (OverflowError, OSError) as error:
        raise ValueError(text) from error
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def date_or_none(value: object) -> str | None:
    try:
        return normal_date(value)
    except ValueError:
        return None


def shows_day_first(text: str) -> bool | None:
    """What a date like 31/01/2024 says about its column; None if it reads both ways."""
    if match := NUMERIC_DATE.match(text.strip()):
        if int(match[1]) > 12 or "." in match[0]:
            return True
        if int(match[2]) > 12:
            return False
    return None


def epoch_seconds(normal: str) -> int:
    return int(datetime.fromisoformat(normal).replace(tzinfo=UTC).timestamp())


def _parse(text: str, day_first: bool | None) -> date:
    if EPOCH.fullmatch(text):
        seconds = float(text)
        while seconds > YEAR_5000:  # milli-, micro- or nanoseconds
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    try:
        return datetime.fromisoformat(text) if len(text) > 10 else date.fromisoformat(text)
    except ValueError:
        return _parse_loose(text, day_first)


def _parse_loose(text: str, day_first: bool | None) -> date:
    from dateutil import parser

    numeric = NUMERIC_DATE.match(text)
    if numeric and day_first is None:
        day_first = shows_day_first(text)
        if day_first is None and int(numeric[1]) != int(numeric[2]):
            raise ValueError(text)
    if len(text) > 64 or not (numeric or re.search(r"(?<!\d)\d{4}(?!\d)|-[^\W\d]{3}-", text)):
        raise ValueError(text)
    moment = parser.parse(
        re.sub(r"(?<=/\d{4}):", " ", text),  # a web server's log: 10/Oct/2000:13:55:36
        default=datetime(2000, 1, 1),
        dayfirst=bool(numeric and day_first),
        tzinfos=lambda name, offset: offset or 0,  # never this machine's zone
    )
    return moment if ":" in text else moment.date()
