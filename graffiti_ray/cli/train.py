"""`graffiti train`."""

from typing import TYPE_CHECKING

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, progress_bar, say

if TYPE_CHECKING:
    from graffiti_ray.store.layout import Store
    from graffiti_ray.store.published import Published


def train(
    meaning: common.MeaningOption = None,
    store: common.StoreOption = None,
    address: common.AddressOption = None,
) -> None:
    """Train in full and publish the model; returns at once if nothing changed.

    \b
    Example:
      graffiti add posts.jsonl && graffiti train
    """
    from actors.runtime.system import attach
    from graffiti_ray.operations import training

    opened = common.open_store(store)
    with attach(opened, address, say) as system, progress_bar() as progress:
        published = training.train(opened, system, meaning=meaning, progress=progress, notify=say)
    say_trained(published)
    if published and meaning is None:
        hint_at_meaning(opened)


def hint_at_meaning(store: Store) -> None:
    from graffiti_ray.operations.meaning_hint import meaning_hint

    if hint := meaning_hint(store):
        say(hint)


def say_trained(model: Published | None) -> None:
    if model is None:
        say("The model is up to date.")
    elif not model.tagged:
        say("There is no tagged document to learn from yet.")
    else:
        tagged, tags = counted(model.tagged, "tagged document"), counted(model.tags, "tag")
        say(f"Trained on {tagged} with {tags}.")
