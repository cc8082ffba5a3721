"""Suggestions as a table."""

from collections.abc import Sequence
from typing import Any

from graffiti_ray.models.suggestion import Suggestion

COLUMNS = ["row", "tag", "score", "verdict", "new", "uri"]


def to_frame(suggestions: Sequence[Any]) -> Any:
    """What `suggest` or `suggest_batch` gave, as a pandas DataFrame with a line for each tag."""
    import pandas

    batch = [suggestions] if suggestions and isinstance(suggestions[0], Suggestion) else suggestions
    lines = [
        (row, found.tag, found.score, found.verdict, found.new, found.uri)
        for row, answer in enumerate(batch)
        for found in answer
    ]
    return pandas.DataFrame(lines, columns=COLUMNS)
