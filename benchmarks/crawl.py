"""Fetch, extract and store 4,000 real pages from 200 sites with 100 ms of latency.

    python -m benchmarks.crawl PAGES_FOLDER PEERS_PYTHON

PAGES_FOLDER has *.html.gz files, such as those of scrapinghub/article-extraction-benchmark.
PEERS_PYTHON has scrapy, trafilatura and resiliparse. Each crawler gets the same
list of URLs, obeys robots.txt and keeps two connections to a site. Times include start-up.
"""

import argparse
import gzip
import json
import os
import tempfile
from pathlib import Path

from aiohttp import web

from benchmarks.measuring import GRAFFITI, markdown_table, measure
from tests.support.site import Site

ROOT = Path(__file__).parents[1]


class RealPages(Site):
    def page(self, number):
        body = self.documents[number]
        return web.Response(body=body, content_type="text/html", charset="utf-8")


def graffiti(links: Path, folder: Path) -> tuple[float, str]:
    store = "--store", folder / "store"
    seconds = measure(GRAFFITI, "add", links, "--allow-host", "127.0.0.0/8", *store).seconds
    return seconds, measure(GRAFFITI, "export", *store).output


def scrapy(python: str, extractor: str, concurrency: int):
    def crawl(links: Path, folder: Path) -> tuple[float, str]:
        output = folder / "pages.jsonl"
        spider = ROOT / "benchmarks" / "crawl_scrapy.py", links, output, extractor, concurrency
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return measure(python, "-P", *spider, env=environment).seconds, output.read_text()

    return crawl


def run(crawler, site: Site) -> tuple[float, int, int]:
    """Seconds, pages stored with text, and the most requests that a site had at once."""
    site.most_at_once.clear()
    with tempfile.TemporaryDirectory() as name:
        links = Path(name) / "links.jsonl"
        urls = map(site.page_url, range(len(site.documents)))
        links.write_text("".join(json.dumps({"url": url}) + "\n" for url in urls))
        seconds, stored = crawler(links, Path(name))
    pages = sum(bool(json.loads(line)["text"]) for line in stored.split("\n") if line)
    return seconds, pages, max(site.most_at_once.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages_folder", type=Path)
    parser.add_argument("peers_python")
    parser.add_argument("--pages", type=int, default=4000)
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument(
        "--concurrency", type=int, nargs="+", default=[32, 128, 400], help="tried for Scrapy"
    )
    options = parser.parse_args()
    files = sorted(options.pages_folder.rglob("*.html.gz"))
    bodies = [gzip.decompress(file.read_bytes()) for file in files]
    documents = [bodies[number % len(bodies)] for number in range(options.pages)]
    with RealPages(documents, options.sites, latency=0.1) as site:
        results = {"Graffiti (also tokenises)": run(graffiti, site)}
        for extractor, name in (("trafilatura", "trafilatura"), ("ours", "Graffiti's extractor")):
            best, concurrency = min(
                (run(scrapy(options.peers_python, extractor, concurrency), site), concurrency)
                for concurrency in options.concurrency
            )
            results[f"Scrapy with {name}, {concurrency} at once"] = best
    ours = next(iter(results.values()))[0]
    rows = [
        [name, f"{seconds:.1f}", f"{pages / seconds:.0f}", f"{seconds / ours:.1f}x", pages, most]
        for name, (seconds, pages, most) in results.items()
    ]
    header = ["crawler", "seconds", "pages/s", "time", "pages stored", "most at once on a site"]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
