"""The [sources] section of graffiti.toml."""

from typing import Literal

from msgspec import Struct

from graffiti_ray.settings.ranges import Positive


class SourceSettings(Struct, frozen=True, forbid_unknown_fields=True):
    max_tags: Positive = 200  # per document
    max_tag_length: Positive = 200
    max_document_bytes: Positive = 10_000_000
    max_file_bytes: Positive = 500_000_000  # for formats that cannot be streamed
    max_inflation: Positive = 200  # unpacked size over packed size, once past one document's limit
    # Tags that say how far the user has got, not what a document is about.
    status_marks: tuple[str, ...] = (
        "unread",
        "toread",
        "to-read",
        "to_read",
        "readlater",
        "read-later",
        "read later",
        "uncategorized",
        "uncategorised",
        "system:unfiled",
        "linkding:archived",
        "linkding:bookmarks.archived",
    )
    tag_separator: Literal["auto", ",", ";", "|", " "] = "auto"
    date_order: Literal["auto", "day-first", "month-first"] = "auto"
    encoding: str = "auto"
    label_language: str = "auto"  # in which a vocabulary's labels are shown
    exclude: tuple[str, ...] = ()  # glob patterns of the files and folders that are not read

    def __post_init__(self) -> None:
        try:
            "".encode("utf-8" if self.encoding == "auto" else self.encoding)
        except LookupError as error:
            raise ValueError(f"There is no encoding {self.encoding!r}") from error
