"""The parts of a URL that crawling goes by."""

from urllib.parse import urlsplit


def host_of(url: str) -> str:
    """In lower case; empty if there is none."""
    try:
        return (urlsplit(url.strip()).hostname or "").rstrip(".")
    except ValueError:
        return ""


def page_of(url: str) -> str:
    return url.strip().partition("#")[0]
