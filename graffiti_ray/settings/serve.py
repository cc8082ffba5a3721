"""The [serve] section of graffiti.toml."""

from typing import Annotated

from msgspec import Meta, Struct

from graffiti_ray.settings.ranges import Positive, Seconds


class ServeSettings(Struct, frozen=True, forbid_unknown_fields=True):
    host: Annotated[str, Meta(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 5050  # 0 takes any free one
    token: str | None = None  # GRAFFITI_TOKEN overrides it
    allow_origins: tuple[str, ...] = ()  # web pages and browser extensions that may call the API
    project_id: Annotated[str, Meta(pattern=r"\A[\w.-]+\Z")] = "graffiti"  # in Annif's API
    language: str = "en"  # of the tags, in Annif's API
    max_request_bytes: Positive = 10_000_000
    max_requests: Positive = 256  # in progress at once
    request_timeout_s: Seconds = 30  # for a request's body to arrive
    catch_up_s: Seconds = 10  # how long the store must be quiet before the server trains
