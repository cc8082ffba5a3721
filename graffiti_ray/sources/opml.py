"""OPML: a list of feeds."""

import io
import re

from graffiti_ray.errors import SourceError
from graffiti_ray.identity import is_web_url
from graffiti_ray.sources.cleaning import SURROGATE, unescape_entities
from graffiti_ray.sources.files import XML_COMMENT, SourceFile, cut_short
from graffiti_ray.sources.options import ReadOptions

# Feed readers often write OPML that is not well-formed, and one attribute is all that is needed.
FEED_URL = re.compile(r"""\sxmlUrl\s*=\s*(?:"([^"<]*)"|'([^'<]*)')""", re.I)


def feed_urls(body: bytes) -> list[str]:
    with SourceFile("The OPML file", lambda: io.BytesIO(body), ReadOptions()).open_text() as stream:
        text = stream.read()  # a stray byte in a title does not matter here
    if not re.search(r"<opml[\s>]", text, re.I):
        raise SourceError("That is not an OPML file; export your subscriptions as OPML.")
    if not re.search(r"</opml\s*>", text, re.I):
        raise cut_short("The OPML file")
    urls = (
        re.sub(r"^feed:(//)?", lambda match: "http://" if match[1] else "", url)
        for quoted in FEED_URL.findall(XML_COMMENT.sub("", text))
        if (url := unescape_entities("".join(quoted)).strip())
    )
    return list(dict.fromkeys(url for url in urls if is_web_url(url) and not SURROGATE.search(url)))
