"""The review page's files."""

from pathlib import Path

from aiohttp import web

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
FILES = {
    "/" if path.name == "index.html" else f"/static/{path.name}": path
    for path in STATIC.iterdir()
    if path.suffix in MEDIA_TYPES
}
HEADERS = {
    # Nothing inline runs, nothing loads from elsewhere, and no other page may frame this one.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


async def send_file(request: web.Request) -> web.Response:
    path = FILES[request.path]
    return web.Response(
        body=path.read_bytes(),
        content_type=MEDIA_TYPES[path.suffix],
        charset="utf-8",
        headers=HEADERS,
    )
