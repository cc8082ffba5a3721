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
    host = DEFAULT_PORT.sub("", host.lower()).rstrip(".")
    path = SESSION_IN_PATH.sub("", path) if ";" in path else path
    kept = "&".join(filter(_names_the_page, query.split("&")))
    return f"https://{host}{path or '/'}{kept and '?' + kept}{fragment and '#' + fragment}"


def _names_the_page(parameter: str) -> bool:
    return bool(parameter) and not (
        TRACKING_PARAMETER.match(parameter) or SESSION_PARAMETER.match(parameter)
    )


def path_key(path: str) -> str:
    return f"file:{path}"


def document_key(document: Document) -> str:
    if document.url and document.url.strip():
        return url_key(document.url)
    if document.path:
        return path_key(document.path)
    return f"text:{digest(document.title, document.text).hex()}"
