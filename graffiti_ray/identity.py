"""When two records are the same document."""

import re
from hashlib import blake2b

from graffiti_ray.document import Document

WEB_URL = re.compile(r"https?://(?:([^/?#]*)@)?([^/?#]+)([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.I)
DEFAULT_PORT = re.compile(r":(80|443)?$")
TRACKING_PARAMETER = re.compile(
    r"(utm_\w+|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|msclkid|yclid|twclid|igshid|mc_cid|mc_eid"
    r"|_hsenc|_hsmi|mkt_tok|_ga|_gl|ref_src|pk_campaign|pk_kwd)(=|$)|source=rss-",
    re.I,
)


# Not `sid`, which is as often a story's number, unless it looks like a session's.
SESSION_PARAMETER = re.compile(
    r"(phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|sessid)="
    r"|(sid|session_?id)=[0-9a-z]{24,}$",
    re.I,
)
SESSION_IN_PATH = re.compile(r";(jsessionid|phpsessid)=[^/;]*", re.I)
SHARED_LINK_ENTRY = "entry_id"  # among a document's extras: see `entry_key`


def digest(*parts: str) -> bytes:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=16).digest()


def is_web_url(text: str | None) -> bool:
    return bool(text and WEB_URL.match(text.strip()))


def url_key(url: str) -> str:
    """One key for http and https, any case of the host, and any tracking or session IDs."""
    match = WEB_URL.match(url.strip())
    if not match:
        return url.strip()
    _, host, path, query, fragment = match.groups("")
    host = (DEFAULT_PORT.sub("", host) if ":" in host else host).lower().rstrip(".")
    path = SESSION_IN_PATH.sub("", path) if ";" in path else path
    kept = query and "&".join(filter(_names_the_page, query.split("&")))
    return f"https://{host}{path or '/'}{kept and '?' + kept}{fragment and '#' + fragment}"


def _names_the_page(parameter: str) -> bool:
    return bool(parameter) and not (
        TRACKING_PARAMETER.match(parameter) or SESSION_PARAMETER.match(parameter)
    )


def path_key(path: str) -> str:
    return f"file:{path}"


def is_path_key(key: str) -> bool:
    return key.startswith("file:")


def path_of(key: str) -> str:
    return key.removeprefix("file:")


def is_inside(path: str, folder: str) -> bool:
    """Or is the folder itself. Both are absolute and resolved."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def entry_key(link: str, id: str) -> str:
    """For one of several feed entries that have the same link."""
    return f"{link} {id}"


def document_key(document: Document) -> str:
    if document.url and document.url.strip():
        key = url_key(document.url)
        entry = document.extras.get(SHARED_LINK_ENTRY)
        return entry_key(key, str(entry)) if entry else key
    if document.path:
        return path_key(document.path)
    return f"text:{digest(document.title, document.text).hex()}"
