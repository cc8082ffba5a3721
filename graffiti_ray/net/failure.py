"""Why a fetch gave nothing."""

from typing import Literal

Status = Literal["ok", "dead", "blocked", "skipped"]


class FetchError(Exception):
    """A dead link is tried again later; a blocked or skipped one would fail the same way.

    A cause names no URL, so that causes can be counted. Any detail follows a colon.
    """

    def __init__(self, cause: str, status: Status = "dead", http_status: int = 0) -> None:
        super().__init__(cause)
        self.cause = cause
        self.status: Status = status
        self.http_status = http_status
