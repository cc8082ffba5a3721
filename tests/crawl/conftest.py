import asyncio

import pytest

from graffiti_ray.crawl.fetcher import Fetcher
from graffiti_ray.settings.crawl import FetchSettings
from tests.support.cli import posts
from tests.support.site import Site


@pytest.fixture
def site():
    with Site(posts(120), hosts=3, per_page=10) as running:
        yield running


@pytest.fixture
def fetch():
    """Fetches the URLs at once; gives one result for one URL."""

    def run(*urls, allow_hosts=("127.0.0.0/8",), **settings):
        async def fetch_all():
            async with Fetcher(FetchSettings(allow_hosts, **settings)) as fetcher:
                return await asyncio.gather(*map(fetcher.page, urls))

        results = asyncio.run(fetch_all())
        return results if len(urls) > 1 else results[0]

    return run
