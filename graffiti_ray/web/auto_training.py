"""Training in the background, once learning on top of the last model is no longer enough."""

import asyncio
import time
from contextlib import suppress

from graffiti_ray.errors import StoreError
from graffiti_ray.store.layout import Store
from graffiti_ray.store.running import read_status
from graffiti_ray.system.retraining import TrainingSchedule
from graffiti_ray.web.commands import Commands

LOOKS = 10  # in one quiet period


async def train_when_due(opened: Store, commands: Commands, quiet_s: float) -> None:
    """Watches the store and not the requests, so what other processes add counts too."""
    schedule = TrainingSchedule(time.monotonic())
    failed_on = None  # a failure would only repeat, until something changes
    while opened.documents.environment.is_writable:
        with suppress(StoreError, OSError):
            store, now = opened.reloaded(), time.monotonic()
            with store.documents.reading() as view:
                state = view.fingerprint(), store.settings
            due = state != failed_on and await asyncio.to_thread(
                schedule.is_due, now, store, quiet_s
            )
            if due and not commands.busy and not read_status(store):  # a system trains by itself
                await commands.launch("train", background=True)
                failed = commands.latest["train"].state == "failed"
                failed_on = state if failed else None
                schedule.note_training(now, time.monotonic(), failed=failed)
        await asyncio.sleep(quiet_s / LOOKS)
