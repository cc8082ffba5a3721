"""The peer of benchmarks/crawl.py. It runs in the peers' Python."""

import json
import sys
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess

links, output, extractor, concurrency = sys.argv[1:]

if extractor == "trafilatura":
    import trafilatura

    def extract(response):
        return trafilatura.extract(response.text, include_comments=False)
else:
    from graffiti_ray.text.extract import extract_page

    def extract(response):
        return extract_page(response.body, response.headers["Content-Type"].decode()).text


class Pages(scrapy.Spider):
    name = "pages"
    start_urls = tuple(json.loads(line)["url"] for line in Path(links).read_text().splitlines())

    def parse(self, response):
        yield {"url": response.url, "text": extract(response)}


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": int(concurrency),
        "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": True,
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "REACTOR_THREADPOOL_MAXSIZE": 20,
        "LOG_LEVEL": "ERROR",
        "FEEDS": {output: {"format": "jsonlines"}},
    }
)
process.crawl(Pages)
process.start()
