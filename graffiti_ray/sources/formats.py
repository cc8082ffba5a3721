"""Which format a file is in, and which module reads it."""

from graffiti_ray.sources.files import SourceFile

READERS = {"jsonl": "json_lines", "text": "plain_text"}


def recognise(file: SourceFile) -> str | None:
    if file.suffix in (".jsonl", ".ndjson") or file.head.lstrip().startswith(b"{"):
        return "jsonl"
    return None if b"\0" in file.head else "text"
