"""A running linkding, through its REST API."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from graffiti_ray.document import Document, Origin, Problem
from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.net.failure import FetchError
from graffiti_ray.net.url_parts import host_of
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.bookmarks import bookmark
from graffiti_ray.sources.dates import date_or_none
from graffiti_ray.sources.records import BadRecordError, Fields, Item, is_true, tags_of, text_of

PAGE_SIZE = 500
MAX_ANSWER_BYTES = 50_000_000
ADDRESS = re.compile(r"(https?://[\w.:\[\]-]+)(/[\w./~%-]*)?", re.I | re.A)


class RefusedError(SourceError):
    """linkding answered, and would not do this for this one bookmark."""


class Linkding:
    def __init__(self, spec: str) -> None:
        match = ADDRESS.fullmatch(spec.removeprefix("linkding:").strip())
        if not match:  # not repeated in the message, since it may hold a password
            raise UsageError(
                "Name linkding as linkding:https://HOST, with no password or query,"
                " and put its token in LINKDING_TOKEN."
            )
        path = re.sub(r"(/api)?(/bookmarks)?/*$", "", match[2] or "", count=1)
        self._base = match[1].lower() + path
        self.origin = Origin("app", f"linkding:{self._base}")
        self._token = _token()
        host = host_of(self._base)
        self._fetch_settings = FetchSettings(
            allow_hosts=(host,),
            ignore_robots=(host,),
            max_bytes=MAX_ANSWER_BYTES,
            max_redirects=0,  # a redirect would carry the token to another host
        )

    def read(self, settings: SourceSettings) -> Iterator[Item]:
        for listing in ("bookmarks/", "bookmarks/archived/"):
            yield from self._read_listing(listing, settings)

    def _read_listing(self, listing: str, settings: SourceSettings) -> Iterator[Item]:
        query = f"limit={PAGE_SIZE}"
        seen: set[str] = set()
        counts: set[str] = set()
        while query:
            page = self._call(f"{listing}?{query}")
            results = page.get("results")
            if not isinstance(results, list) or not all(isinstance(r, dict) for r in results):
                raise self._not_linkding()
            fresh = [result for result in results if str(result.get("id")) not in seen]
            seen.update(str(result.get("id")) for result in fresh)
            counts.add(str(page.get("count")))
            for result in fresh:
                where = f"{self.origin.name}, bookmark {result.get('id')}"
                try:
                    yield linkding_bookmark(result, where, settings)
                except BadRecordError as error:
                    yield Problem(where, str(error))
            # Only the query: behind a proxy, linkding may be wrong about its own address.
            query = urlsplit(str(page.get("next") or "")).query if fresh else ""
        if counts != {str(len(seen))}:
            yield Problem(self.origin.name, "changed while it was read; the next run catches up")

    def bookmark(self, id: int) -> dict[str, Any]:
        return self._one_bookmark(id)

    def replace_tags(self, id: int, tags: list[str]) -> dict[str, Any]:
        """The bookmark as linkding stored it, with the tags that its own rules added."""
        return self._one_bookmark(id, {"tag_names": tags})

    def _one_bookmark(self, id: int, patch: dict[str, Any] | None = None) -> dict[str, Any]:
        found = self._call(f"bookmarks/{id}/", patch)
        if not isinstance(found.get("tag_names"), list):
            raise self._not_linkding()
        return found

    def _call(self, path: str, patch: dict[str, Any] | None = None) -> dict[str, Any]:
        from graffiti_ray.net.blocking import request_once
        from graffiti_ray.net.client import Request

        url = f"{self._base}/api/{path}"
        headers = {
            "Authorization": f"Token {self._token}",
            "Content-Type": "application/json",
            "Accept": "application/json",
        }
        method, body = ("PATCH", json.dumps(patch).encode()) if patch else ("GET", None)
        request = Request(headers=headers, typed=url, method=method, body=body, use_proxy=False)
        try:
            answer = json.loads(request_once(url, request, self._fetch_settings).body)
        except FetchError as error:
            if error.http_status:
                raise self._refusal(error.http_status, one_bookmark="?" not in path) from None
            raise SourceError(f"Cannot reach {self._base} ({error.cause}); try again.") from None
        except ValueError, RecursionError:
            raise self._not_linkding() from None
        if not isinstance(answer, dict):
            raise self._not_linkding()
        return answer

    def _refusal(self, status: int, one_bookmark: bool) -> SourceError:
        if status in (401, 403):
            return SourceError(f"{self._base} refused the token; check LINKDING_TOKEN.")
        if status < 400:
            return SourceError(f"{self._base} redirects; name the address that it leads to.")
        if one_bookmark and status in (400, 404):
            return RefusedError("it was deleted" if status == 404 else "linkding refused the tags")
        if status == 404:
            return self._not_linkding()
        return SourceError(f"{self._base} answered with HTTP {status}; try again.")

    def _not_linkding(self) -> SourceError:
        return SourceError(f"{self._base} does not answer like linkding; check the address.")


def _token() -> str:
    token, path = os.environ.get("LINKDING_TOKEN", ""), os.environ.get("LINKDING_TOKEN_FILE")
    if path and not token:
        try:
            token = Path(path).expanduser().read_text("utf-8-sig", errors="replace")
        except OSError as error:
            raise SourceError(f"Cannot read LINKDING_TOKEN_FILE ({error.strerror}).") from None
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise SourceError(
            "Put linkding's API token (Settings, Integrations) in LINKDING_TOKEN,"
            " or in a file named by LINKDING_TOKEN_FILE."
        )
    return token.strip()


def linkding_bookmark(fields: Fields, where: str, settings: SourceSettings) -> Document | Problem:
    shared = is_true(fields.get("shared"))
    document = Document(
        url=text_of(fields, "url"),
        title=text_of(fields, "title", "website_title"),
        description=text_of(fields, "description", "website_description"),
        tags=tags_of(fields.get("tag_names")),
        date=date_or_none(fields.get("date_added")),
        private=not shared,
        source_id=f"linkding:{id}" if (id := text_of(fields, "id")) else "",
    )
    return bookmark(
        document,
        where,
        settings,
        notes=text_of(fields, "notes"),
        unread=is_true(fields.get("unread")),
        archived=is_true(fields.get("is_archived")),
        shared=shared,
        linkding_id=id,
    )
