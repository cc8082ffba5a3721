"""Training in the background once the store has changed and gone quiet."""

import asyncio
import time

from msgspec.structs import replace

from graffiti_ray.errors import StoreError
from graffiti_ray.store.layout import Store
from graffiti_ray.store.running import read_status
from graffiti_ray.system.retraining import RetrainPolicy, store_state
from graffiti_ray.web.commands import Commands

LOOKS = 10  # in one quiet period


async def train_when_due(opened: Store, commands: Commands, quiet_s: float) -> None:
    """Watches the store and not the requests, so feedback from before a crash counts too."""
    policy, failed_on = RetrainPolicy(time.monotonic()), None
    while True:
        await asyncio.sleep(quiet_s / LOOKS)
        try:
            store = opened.reloaded()  # `train` will read the settings as they are now
            fingerprint, changes, published = store_state(store)
        except (StoreError, OSError):
            continue
        now, settings = time.monotonic(), replace(store.settings.system, retrain_quiet_s=quiet_s)
        due = policy.is_due(now, fingerprint, changes, published, settings)
        # A failure would only repeat, and a running system trains by itself.
        if due and fingerprint != failed_on and not commands.busy and not read_status(store):
            await commands.launch("train", background=True)
            failed = commands.latest["train"].state == "failed"
            failed_on = fingerprint if failed else None
            policy.note_training(now, time.monotonic(), failed=failed)
