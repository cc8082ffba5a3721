"""A text file is one document."""

from collections.abc import Iterator

from graffiti_ray.document import Document
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import Item
from graffiti_ray.sources.tidying import tidy


def read(file: SourceFile) -> Iterator[Item]:
    text = file.read_text("max_document_bytes").strip()
    document = Document(page=text, path=file.path and str(file.path))
    yield tidy(document, file.name, file.options.settings)
