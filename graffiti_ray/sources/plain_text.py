"""A text file is one document, or a list of URLs."""

import re
from collections.abc import Iterator

from graffiti_ray.document import Document, Problem
from graffiti_ray.sources.annif import subjects_beside
from graffiti_ray.sources.bookmarks import web_address
from graffiti_ray.sources.cleaning import tidy
from graffiti_ray.sources.files import FILE_MARKS, SourceFile
from graffiti_ray.sources.records import Item

LINK_LINE = re.compile(r"((?:https?://[^\s,]|www\.)\S*)(?:\s+\|\s+(.*))?", re.I)  # OneTab's way


def read(file: SourceFile) -> Iterator[Item]:
    text = file.read_text("max_document_bytes").rstrip().strip(FILE_MARKS)
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    links = {n: LINK_LINE.fullmatch(line) for n, line in lines if line and not line.startswith("#")}
    if links and all(links.values()):
        for number, link in links.items():
            if link:
                document = Document(url=web_address(link[1]), title=link[2] or "")
                yield tidy(document, f"{file.name}:{number}", file.options.settings)
    elif text := text.strip():
        document = Document(page=text, tags=subjects_beside(file), path=file.document_path)
        yield tidy(document, file.name, file.options.settings)
    else:
        yield Problem(file.name, "is empty", harmless=True)
