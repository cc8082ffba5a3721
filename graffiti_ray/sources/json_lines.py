"""JSON Lines: one record a line, streamed."""

import json
from collections.abc import Iterator

from graffiti_ray.document import Problem
from graffiti_ray.sources.cleaning import SURROGATE, too_large
from graffiti_ray.sources.files import FILE_MARKS, SourceFile, cut_short
from graffiti_ray.sources.json_files import DECODER, read_record
from graffiti_ray.sources.records import Item


def read(file: SourceFile) -> Iterator[Item]:
    for number, line in enumerate(file.lines(), 1):
        where = f"{file.name}:{number}"
        if line and not line.endswith("\n") and _is_unfinished(line):
            raise cut_short(where)
        if line is None:
            yield too_large(where, file.options.settings)
        elif not line.isascii() and SURROGATE.search(line):
            yield Problem(where, "is not valid UTF-8; save the file in that encoding")
        # Joining files leaves their byte order marks at the start of lines.
        elif line := line.strip().strip(FILE_MARKS):
            try:
                record = DECODER.decode(line.removesuffix(","))
            except json.JSONDecodeError as error:
                yield Problem(where, f"is not valid JSON ({error.msg}, column {error.colno})")
            except ValueError, RecursionError:
                yield Problem(where, "is JSON with too deep a nesting or too long a number")
            else:
                yield read_record(record, where, file)


def _is_unfinished(line: str) -> bool:
    record = line.strip().strip(FILE_MARKS)
    try:
        DECODER.raw_decode(record)
    except ValueError, RecursionError:
        return record.startswith("{")
    return False
