"""The XML of Delicious and Pinboard."""

from collections.abc import Iterator

from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.pinboard import pinboard_post
from graffiti_ray.sources.records import Item
from graffiti_ray.sources.xml_events import elements


def read(file: SourceFile) -> Iterator[Item]:
    with file.open_text() as text:
        for post in elements(text, file.name, "post"):
            yield pinboard_post(dict(post.attrib), f"{file.name}:{post.sourceline}", file)
