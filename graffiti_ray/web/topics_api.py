"""The calls that give a collection its first tags."""

from typing import Annotated

from msgspec import Meta, Struct, convert

from graffiti_ray.models.topic import Topic
from graffiti_ray.web.endpoints import Endpoint
from graffiti_ray.web.messages import MAX_BATCH
from graffiti_ray.web.service import Service


class DiscoverRequest(Struct, forbid_unknown_fields=True):
    count: Annotated[int, Meta(ge=1, le=200)] = 30


class Proposal(Struct):
    """`private` if only private documents name it."""

    tag: str
    documents: int
    variants: list[str]
    examples: list[str]
    private: bool


class Proposals(Struct):
    topics: list[Proposal]


class Declaration(Struct, forbid_unknown_fields=True):
    """Tags to `declare`, and the names of declared ones to `withdraw`."""

    declare: Annotated[list[Topic], Meta(max_length=MAX_BATCH)] = []
    withdraw: list[str] = []


class Declared(Struct):
    topics: list[Topic]


async def discover(service: Service, request: DiscoverRequest) -> Proposals:
    """Topics for the documents that the tags leave uncovered, as `graffiti tags discover`."""
    from graffiti_ray.operations.topics import discover_topics

    found = await service.go_through(lambda: discover_topics(service.store, request.count))
    return convert(found, Proposals, from_attributes=True)


async def declared(service: Service) -> Declared:
    """The tags that are suggested even if no document has them."""
    with service.store.documents.reading() as view:
        return Declared(list(service.index.book(view).declared.values()))


async def declare(service: Service, request: Declaration) -> Declared:
    """Declare tags or withdraw them, as `graffiti tags add`. Documents keep their tags."""
    from graffiti_ray.operations.topics import declare_tags, undeclare_tags

    if request.declare:
        await service.write(lambda: declare_tags(service.store, request.declare))
    if request.withdraw:
        await service.write(lambda: undeclare_tags(service.store, request.withdraw))
    return await declared(service)


ENDPOINTS = [
    Endpoint("GET", "/api/discover", discover),
    Endpoint("GET", "/api/declared", declared),
    Endpoint("POST", "/api/declare", declare),
]
