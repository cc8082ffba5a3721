"""Which encoding a file is in, and where it breaks that encoding."""

import io
import json
import re
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

from graffiti_ray.sources.cleaning import SURROGATE

CHUNK = 1 << 16
SAMPLE_CHUNKS = 64
MARKUP_START = re.compile(rb"\s*<[!?A-Za-z][\w-]*[\s>/]|\s*<!--")
# JSON, XML with a declaration, and front matter: unless they say otherwise, these are UTF-8.
UTF8_START = re.compile(rb'\s*(?:\{\s*"|\[\s*\{|<\?xml|(?:---|\+\+\+) *\r?\n)')


class Encoding(NamedTuple):
    name: str
    guessed: bool = False


def find_encoding(head: bytes, stream: IO[bytes], utf8_by_format: bool) -> Encoding:
    """What the file or its format says. Only a file that says nothing is guessed at."""
    if (unicode := json.detect_encoding(head)) != "utf-8":  # by its byte order mark or its zeros
        return Encoding(unicode)
    if utf8_by_format:
        return Encoding("utf-8")
    sample = _telling_bytes(stream)
    # Also against a declaration, which stays in a file that an editor saves again.
    if _is_mostly_utf8(sample):
        return Encoding("utf-8")
    if declared := _declared(head):
        return Encoding(declared)
    if not sample or UTF8_START.match(head):
        return Encoding("utf-8")
    import chardet

    found = chardet.detect(
        sample,
        max_bytes=len(sample),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-7"],
    )["encoding"]
    return Encoding(found, guessed=True) if found and found != "ascii" else Encoding("utf-8")


def first_broken_line(stream: IO[bytes], encoding: str) -> int | None:
    text, line = io.TextIOWrapper(stream, encoding, errors="surrogateescape"), 1
    while chunk := text.read(CHUNK):
        try:
            chunk.encode()
        except UnicodeEncodeError as error:
            return line + chunk.count("\n", 0, error.start)
        line += chunk.count("\n")
    return None


def _telling_bytes(stream: IO[bytes]) -> bytes:
    """The first stretches that are not plain ASCII. ISO 2022 shows itself by its escapes."""
    chunks = iter(partial(stream.read, CHUNK), b"")
    telling = (chunk for chunk in chunks if not chunk.isascii() or b"\x1b$" in chunk)
    return b"".join(islice(telling, SAMPLE_CHUNKS))


def _is_mostly_utf8(sample: bytes) -> bool:
    """By characters or by lines. Guessers take UTF-8 with a stray byte for Windows-1252."""
    text = sample.decode(errors="surrogateescape")
    broken = len(text) - len(sample.decode(errors="ignore"))
    if 0 < len(text) - len(text.encode("ascii", "ignore")) >= 2 * broken:
        return True
    lines = [line for line in text.split("\n") if not line.isascii()]
    return 0 < len(lines) >= 2 * sum(bool(SURROGATE.search(line)) for line in lines)


def _declared(head: bytes) -> str | None:
    if not MARKUP_START.match(head):
        return None
    from w3lib.encoding import html_body_declared_encoding

    name = html_body_declared_encoding(head)
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    return "utf-8" if name and name.startswith("utf") else name
