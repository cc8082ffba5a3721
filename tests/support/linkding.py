"""A loopback server that behaves like linkding's REST API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "5ecre7t0ken"


class FakeLinkding:
    """`before` sees each request first, and may change things or return a status to fail with."""

    def __init__(self, page_size=25):
        self.bookmarks = {}
        self.requests = []
        self.rules = {}  # auto-tagging: a part of a URL, and the tags that each update adds
        self.page_size = page_size
        self.before = self.after = lambda method, path: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.spec = f"linkding:{self.url}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def add(self, url, title="", description="", tags=(), **fields):
        id = max(self.bookmarks, default=0) + 1
        self.bookmarks[id] = {
            "id": id,
            "url": url,
            "title": title,
            "description": description,
            "notes": "",
            "tag_names": list(tags),
            "is_archived": False,
            "unread": False,
            "shared": False,
            "date_added": "2024-01-01T09:00:00.123456Z",
            "date_modified": "2024-01-01T09:00:00.123456Z",
            "website_title": None,
            "website_description": None,
        } | fields
        return self.bookmarks[id]

    def answer(self, method, path, body):
        parts = urlsplit(path)
        name = parts.path.removeprefix("/api/bookmarks/")
        if name in ("", "archived/"):
            return 200, self._page(parts.path, name == "archived/", parse_qs(parts.query))
        bookmark = self.bookmarks.get(int(name[:-1])) if name[:-1].isdigit() else None
        if bookmark is None:
            return 404, {"detail": "Not found."}
        if method == "PATCH":
            names = [name.strip() for name in ",".join(body["tag_names"]).split(",")]
            if any(len(name) > 64 for name in names):
                return 400, {"tag_names": ["Too long."]}
            names += [
                tag for part, tags in self.rules.items() if part in bookmark["url"] for tag in tags
            ]
            stored = {
                name.lower(): name for name in (name.replace(" ", "-") for name in names) if name
            }
            bookmark["tag_names"] = list(stored.values())
        return 200, bookmark

    def _page(self, path, archived, query):
        listed = [b for b in reversed(self.bookmarks.values()) if b["is_archived"] == archived]
        limit = min(int(query.get("limit", [100])[0]), self.page_size)
        start = int(query.get("offset", [0])[0])
        following = f"{self.url}{path}?limit={limit}&offset={start + limit}"
        return {
            "count": len(listed),
            "next": following if start + limit < len(listed) else None,
            "previous": None,
            "results": listed[start : start + limit],
        }


def _handler(app):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            app.requests.append((self.command, self.path))
            if self.headers.get("Authorization") != f"Token {TOKEN}":
                status, body = 401, {"detail": "Invalid token."}
            elif status := app.before(self.command, self.path):
                body = {}
            else:
                status, body = app.answer(self.command, self.path, json.loads(sent or "null"))
                status = app.after(self.command, self.path) or status
            content = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Location", f"{app.url}/elsewhere/")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_PATCH = respond

        def log_message(self, *arguments):
            pass

    return Handler
