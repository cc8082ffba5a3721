"""What discovery reads of each document: its own words, less what a site repeats."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from graffiti_ray.text.tokenizer import document_words

_CHARACTERS = 3_000_000  # in all: it bounds the time
_LONGEST, _SHORTEST = 3000, 150  # characters of one text
_REPEATED = 3  # documents
_TITLE_BREAK = re.compile(r"\s[-–—|·•»:]{1,2}\s|\s?[|｜]\s?")


class Page(Struct):
    title: str
    text: str  # its opening
    url: str | None = None
    tags: Sequence[str] = ()
    private: bool = False


def opening_length(documents: int) -> int:
    """How many characters of each text are read."""
    return min(max(_CHARACTERS // max(documents, 1), _SHORTEST), _LONGEST)


def own_words(pages: Sequence[Page]) -> list[list[str]]:
    """Without "… - Stack Overflow" in the titles, nor paragraphs that are on many pages."""
    titles = [_TITLE_BREAK.split(page.title[:_LONGEST]) for page in pages]
    texts = [page.text.split("\n\n") for page in pages]
    sites = [(page.url or "").split("/")[2:3] for page in pages]
    trailers = Counter(
        (*site, part) for site, parts in zip(sites, titles, strict=True) for part in {*parts[1:]}
    )
    # A short text is no template, however many pages have it.
    paragraphs = Counter(part for parts in texts if len(parts) > 1 for part in set(parts))
    documents = []
    for page, site, (head, *rest), text in zip(pages, sites, titles, texts, strict=True):
        own = (part for part in rest if not site or trailers[*site, part] < _REPEATED)
        body = (part for part in text if paragraphs[part] < _REPEATED)
        documents.append(document_words(" | ".join([head, *own]), "\n\n".join(body), page.url))
    return documents
