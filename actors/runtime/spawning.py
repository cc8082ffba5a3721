"""Creating actors: each is named, pinned to its host, and outlives whoever made it."""

import logging
import sys
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayTaskError

from graffiti_ray.system.placement import HEAD, Host

Handle = Any  # ray.actor.ActorHandle
MASTER = "Master"
HEAD_RESOURCE = "node:__internal_head__"


def spawn(plain: type, name: str, host: str, *arguments: object, **options: Any) -> Handle:
    """The actor with this name, created unless it exists. It restarts beside its files.

    Ray would repeat a constructor that raises for ever, so constructors leave alone
    whatever can fail.
    """
    # Pinned by address and not by node ID, which changes when a host's Ray restarts.
    resource = HEAD_RESOURCE if host == HEAD else f"node:{host}"
    return (
        ray.remote(plain)
        .options(
            name=name,
            get_if_exists=True,
            lifetime="detached",
            num_cpus=0,
            resources={resource: 0.0001},
            max_restarts=-1,
            **options,
        )
        .remote(*arguments)
    )


def dismiss(name: str) -> None:
    with suppress(ValueError):  # no actor has that name
        ray.kill(ray.get_actor(name))


def root_cause(error: BaseException) -> BaseException:
    """What was raised in an actor, without Ray's wrapping for each call on the way."""
    while isinstance(error, RayTaskError):
        error = error.cause
    return error


def live_hosts() -> list[Host]:
    """The head first."""
    hosts = {}
    for node in ray.nodes():
        if node["Alive"]:
            resources, address = node["Resources"], node["NodeManagerAddress"]
            name = HEAD if HEAD_RESOURCE in resources else address
            cores = max(1, int(resources.get("CPU", 1)))
            hosts[name] = Host(name, address, cores, int(resources.get("memory", 0)))
    return sorted(hosts.values(), key=lambda host: (host.name != HEAD, host.name))


def actor_log(name: str) -> logging.Logger:
    """Writes to the actor's stdout, which the dashboard shows. Call it inside the actor."""
    root = logging.getLogger("graffiti_ray")
    if not root.handlers:
        handler = logging.StreamHandler(sys.stdout)
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        root.addHandler(handler)
        root.setLevel(logging.INFO)
        root.propagate = False
    return root.getChild(name)
