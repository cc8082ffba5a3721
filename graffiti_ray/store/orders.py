"""What the Master tells a worker."""

from msgspec import Struct

from graffiti_ray.settings.file import Settings
from graffiti_ray.store.follows import Follow


class Orders(Struct, frozen=True):
    """The whole of what to do now, so a restarted worker needs no history."""

    issued: int  # a worker ignores orders older than those that it has
    settings: Settings
    worker: int  # its number among all hosts' workers
    workers: int
    follows: dict[str, Follow]  # the tags that it owns, stopped ones included
    crawling: frozenset[str]  # the tags of all workers that are not stopped
    polling: bool  # whether feeds are polled on their schedule
    round: int  # when it rises, poll each crawling tag's feeds once, now
    fetching: bool  # whether to fetch the links that no followed tag listed
    pending: bool  # whether any document waits to be tokenised
    links: bool  # whether any page waits to be fetched
    model_version: int  # 0 with no model
