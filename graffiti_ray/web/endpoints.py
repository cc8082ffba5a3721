"""One table gives the routes and their OpenAPI description, so the two cannot drift apart."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, get_type_hints

from aiohttp import web
from msgspec import json

from graffiti_ray.web.bodies import FILE_TYPE, json_reply, read_fields, read_json
from graffiti_ray.web.refusals import PROBLEM_TYPE, ProblemDetails
from graffiti_ray.web.service import SERVICE

API_VERSION = "1"


class Endpoint:
    def __init__(
        self, method: str, path: str, handler: Callable[..., Awaitable[Any]], public: bool = False
    ) -> None:
        """`handler` takes the service and perhaps a `request`: the JSON body or query string."""
        self.method, self.path, self.handler, self.public = method, path, handler, public
        hints = get_type_hints(handler)
        self.takes, self.gives = hints.get("request"), hints["return"]
        if self.gives is web.Response:  # a file
            self.gives = None

    async def handle(self, request: web.Request) -> web.Response:
        arguments = []
        if self.method == "POST":
            arguments.append(read_json(request, self.takes))
        elif self.takes:
            arguments.append(read_fields(request.query, self.takes))
        answer = await self.handler(request.app[SERVICE], *arguments)
        return json_reply(answer) if self.gives else answer


def describe(endpoints: Sequence[Endpoint]) -> dict[str, Any]:
    kinds = [ProblemDetails, *(kind for e in endpoints for kind in (e.takes, e.gives) if kind)]
    references, schemas = json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(kinds, references, strict=True))

    def content(kind: type, media_type: str = "application/json") -> dict[str, Any]:
        return {"content": {media_type: {"schema": schema_of[kind]}}}

    paths = {}
    for endpoint in endpoints:
        summary, _, details = (inspect.getdoc(endpoint.handler) or "").partition("\n\n")
        answer = content(endpoint.gives) if endpoint.gives else {"content": {FILE_TYPE: {}}}
        entry: dict[str, Any] = {
            "operationId": endpoint.handler.__name__,
            "summary": summary,
            "description": details or summary,
            "responses": {
                "200": {"description": "Done.", **answer},
                "default": {"description": "Refused.", **content(ProblemDetails, PROBLEM_TYPE)},
            },
        }
        if endpoint.takes and endpoint.method == "POST":
            entry["requestBody"] = {"required": True, **content(endpoint.takes)}
        elif endpoint.takes:
            fields = schemas[endpoint.takes.__name__]["properties"]
            entry["parameters"] = [
                {"name": name, "in": "query", "schema": schema} for name, schema in fields.items()
            ]
        paths[endpoint.path] = {endpoint.method.lower(): entry}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Graffiti", "version": API_VERSION},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
