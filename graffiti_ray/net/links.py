"""From a link as it was written to the URL that is requested."""

from urllib.parse import quote, urljoin, urlsplit

from yarl import URL

from graffiti_ray.net.failure import FetchError
from graffiti_ray.net.url_parts import host_of
from graffiti_ray.urls import acts, link_refusal

LEFT_AS_THEY_ARE = "%!$&'()*+,/:;=?@[]|~"


def exact_url(link: str, base: URL | None = None) -> URL:
    """With its escapes as they are. yarl would send `?q=a%2Fb` as `?q=a/b`. Raises ValueError."""
    link = urljoin(str(base), link.strip()) if base else link.strip()
    parsed, parts = URL(link), urlsplit(link)
    path = parsed.raw_path if "/." in parts.path else _escaped(parts.path)
    return URL.build(
        scheme=parsed.scheme,
        authority=parsed.raw_authority,
        path=path,
        query_string=_escaped(parts.query),
        encoded=True,
    )


def _escaped(part: str) -> str:
    """A header's bytes that are not UTF-8 go back to the server as they came."""
    return quote(part, LEFT_AS_THEY_ARE, errors="surrogateescape")


def with_parameter(url: URL, name: str, value: int) -> URL:
    kept = [part for part in url.raw_query_string.split("&") if part.partition("=")[0] != name]
    query = "&".join(filter(None, [*kept, f"{name}={value}"]))
    return exact_url(f"{url.with_query(None)}?{query}")


def refuse_unless_typed(url: URL, typed: str, is_redirect: bool) -> None:
    """A link that acts or holds a secret is requested only if the user typed it.

    On the typed URL's own site, its secret may live on in a redirect, and a feed's older pages
    may have a token.
    """
    if not (cause := link_refusal(str(url))):
        return
    same_site = typed and host_of(str(url)) == host_of(str(exact_url(typed)))
    acts_unasked = acts(str(url)) and not acts(typed)
    if not same_site or acts_unasked or (is_redirect and not link_refusal(typed)):
        raise FetchError(cause, "skipped")
