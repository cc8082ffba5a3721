"""A text file is one document, or a list of URLs."""

import re
from collections.abc import Iterator

from graffiti_ray.document import Document, Problem
from graffiti_ray.sources.annif import subjects_beside
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import Item
from graffiti_ray.sources.tidying import tidy

LONE_URL = re.compile(r"\s*https?://[^\s,]\S*\s*", re.I)


def read(file: SourceFile) -> Iterator[Item]:
    text = file.read_text("max_document_bytes").strip().strip("\ufeff\x1a")
    lines = text.splitlines()
    if text and all(LONE_URL.fullmatch(line) for line in lines if line.strip()):
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield tidy(Document(url=line), f"{file.name}:{number}", file.options.settings)
    elif text:
        document = Document(page=text, tags=subjects_beside(file), path=file.document_path)
        yield tidy(document, file.name, file.options.settings)
    else:
        yield Problem(file.name, "is empty", harmless=True)
