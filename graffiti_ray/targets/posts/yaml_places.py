"""Where things are in YAML front matter, and in JSON, which YAML can read."""

from typing import Any

import yaml

from graffiti_ray.sources.front_matter import FrontMatter, Key, compose_yaml
from graffiti_ray.targets.posts.spelling import Item, Listed, UnsafeEditError


def top_node(text: str, matter: FrontMatter) -> Any:
    if matter.syntax != "json":
        return matter.node
    try:
        return compose_yaml(text[matter.start : matter.end])
    except (yaml.YAMLError, RecursionError) as error:
        raise UnsafeEditError from error


def yaml_pair(node: Any, key: Key) -> tuple[Any, Any]:
    """The nodes of a field's name and value."""
    name = None
    for part in key:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        found = [pair for pair in pairs if str(pair[0].value).lower() == part]
        if not found:  # it may have been merged in from an anchor
            raise UnsafeEditError
        name, node = found[-1]
    return name, node


def place_of(node: Any, matter: FrontMatter) -> Item:
    start, end = (matter.start + mark.index for mark in (node.start_mark, node.end_mark))
    return Item(start, end, node.value if isinstance(node, yaml.ScalarNode) else "")


def yaml_list(text: str, matter: FrontMatter, key: Key) -> Listed:
    _, node = yaml_pair(top_node(text, matter), key)
    if not all(isinstance(item, yaml.ScalarNode) for item in node.value):
        raise UnsafeEditError
    items = [place_of(item, matter) for item in node.value]
    return Listed(place_of(node, matter).start, items, not node.flow_style)
