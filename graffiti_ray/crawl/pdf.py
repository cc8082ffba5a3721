"""A PDF's text, read in a process of its own: a small file can take hours or gigabytes."""

import asyncio
import io
import json
import resource
import sys
from contextlib import suppress

from graffiti_ray.net.failure import FetchError
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.text.extract import Page, tidy

MAX_MEMORY = 1 << 30
LONGEST_S = 86400  # the setting may be `inf`, which is no limit that a process can be given
AT_ONCE = 2


class PdfReader:
    def __init__(self, settings: FetchSettings) -> None:
        self._settings = settings
        self._processes = asyncio.Semaphore(AT_ONCE)

    async def read(self, body: bytes) -> Page:
        seconds = min(self._settings.timeout_s, LONGEST_S)
        limits = str(self._settings.pdf_pages), str(int(seconds) + 1)
        async with self._processes:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", __name__, *limits),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
            )
            try:
                output, _ = await asyncio.wait_for(process.communicate(body), seconds)
            except TimeoutError as error:
                raise FetchError("PDF too slow to read", "skipped") from error
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
        try:
            title, text = json.loads(output)
        except ValueError as error:
            raise FetchError("damaged or locked PDF", "skipped") from error
        if len(text) > self._settings.max_bytes:
            raise FetchError("too large: the PDF's text (the setting max_bytes)", "skipped")
        return Page(" ".join(title.split()), tidy(text))


def _print_text(pages: int, seconds: int) -> None:
    import pypdf

    # These also hold if the parent is killed.
    for kind, limit in ((resource.RLIMIT_CPU, seconds), (resource.RLIMIT_AS, MAX_MEMORY)):
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
    reader = pypdf.PdfReader(io.BytesIO(sys.stdin.buffer.read()))
    title = str((reader.metadata and reader.metadata.title) or "")
    text = "\n\n".join(page.extract_text() for page in reader.pages[:pages])
    sys.stdout.buffer.write(json.dumps([title, text], ensure_ascii=False).encode(errors="replace"))


if __name__ == "__main__":
    _print_text(*map(int, sys.argv[1:]))
