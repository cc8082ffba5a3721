"""XML read as a stream, with no entities and no deep nesting."""

import re
from collections.abc import Iterator
from typing import IO

from lxml import etree

from graffiti_ray.errors import SourceError
from graffiti_ray.sources.files import cut_short, declares_entities

MAX_DEPTH = 200
CHUNK = 1 << 16
DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
# WordPress and others write these as they are, though XML forbids them.
FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def elements(text: IO[str], name: str, local_name: str) -> Iterator[etree._Element]:
    """Each finished element with this name. It is emptied when the next is asked for."""
    parser = etree.XMLPullParser(
        ("start", "end"), resolve_entities=False, no_network=True, remove_comments=True
    )
    depth = 0
    chunk = text.read(CHUNK)
    chunk = DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), chunk)
    while True:
        fault = None
        try:
            parser.feed(FORBIDDEN.sub(" ", chunk)) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            fault = error
        for event, element in parser.read_events():
            if depth == 0 and _has_entities(element):
                raise declares_entities(name)
            depth += 1 if event == "start" else -1
            if depth > MAX_DEPTH:
                raise SourceError(f"{name} is nested over {MAX_DEPTH} levels deep.")
            # On closing, the parser ends the elements that the file left open.
            if (
                event == "end"
                and (chunk or not fault)
                and element.tag.rpartition("}")[2] == local_name
            ):
                yield element
                element.clear()
        if fault and not chunk:
            raise cut_short(f"{name}:{fault.lineno}")
        if fault:
            raise SourceError(f"{name} is not valid XML ({fault.msg}); export it again.")
        if not chunk:
            return
        chunk = text.read(CHUNK)


def _has_entities(root: etree._Element) -> bool:
    declarations = root.getroottree().docinfo.internalDTD
    return declarations is not None and bool(declarations.entities())
