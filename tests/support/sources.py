"""Reading a source in one call."""

import io
import zipfile

from graffiti_ray.document import Document, Problem
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source


def items(spec, **options):
    return list(open_source(str(spec), ReadOptions(**options)))


def documents(spec, **options):
    return [item for item in items(spec, **options) if isinstance(item, Document)]


def problems(spec, **options):
    return [item for item in items(spec, **options) if isinstance(item, Problem)]


def hints(spec, **options):
    source = open_source(str(spec), ReadOptions(**options))
    list(source)
    return " ".join(source.hints)


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()
