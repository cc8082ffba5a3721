"""A real browser on the review page, with the server on a thread of this process."""

import asyncio
import shutil
import threading

from aiohttp import web
from playwright.sync_api import expect

from graffiti_ray.progress import silent
from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.store.layout import Store
from graffiti_ray.web.server import make_app
from graffiti_ray.web.service import Service
from tests.support.serving import Server

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True},
}
expect.set_options(timeout=30_000)


class LocalServer(Server):
    """It never trains by itself. After `stop`, it starts again on the same port."""

    def __init__(self, path, fetching=None, token=None):
        super().__init__(path=path, port=0, fetching=fetching, token=token, thread=None)
        self.start()

    def start(self):
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever)
        self.thread.start()
        self._wait(self._listen())

    def stop(self):
        if self.thread.is_alive():
            self._wait(self._close())
            self.loop.call_soon_threadsafe(self.loop.stop)
            self.thread.join()
            self.loop.close()

    async def _listen(self):
        settings = ServeSettings(token=self.token)
        self.service = Service(Store(self.path), settings, self.fetching, silent)
        self.runner = web.AppRunner(make_app(self.service), shutdown_timeout=1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", self.port).start()
        self.port = self.runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}/"

    async def _close(self):
        await self.runner.cleanup()
        await self.service.close()

    def _wait(self, work):
        asyncio.run_coroutine_threadsafe(work, self.loop).result()


def click(page, name):
    page.get_by_role("button", name=name).click()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def type_tags(page, text):
    box = page.get_by_role("combobox", name="Add a tag")
    with page.expect_response("**/api/tags*"):
        box.click()
    box.press_sequentially(text)
    expect(page.locator("[role=option]").first).to_be_visible()


def says(page, text):
    expect(page.locator("#toast")).to_contain_text(text)


def shows(page, title):
    expect(page.locator(".card h1")).to_contain_text(title)


def row(page, tag):
    return page.locator(".tags li", has=page.get_by_text(tag, exact=True))


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
