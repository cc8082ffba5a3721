"""Training in the background once the store has changed and gone quiet."""

import asyncio
import time

from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import is_current
from graffiti_ray.store.running import read_status
from graffiti_ray.web.commands import Commands

LOOKS = 5  # in one quiet period
PATIENCE = 30  # quiet periods after which changes that never pause are learnt anyway


async def catch_up(store: Store, commands: Commands, quiet_s: float) -> None:
    """Watches the store and not the requests, so feedback from before a crash counts too."""
    seen = tried = None
    changed_at = settled_at = rest_until = time.monotonic()
    while True:
        await asyncio.sleep(quiet_s / LOOKS)
        with store.documents.reading() as view:
            fingerprint = view.fingerprint()
        now = time.monotonic()
        if fingerprint != seen:
            seen, changed_at = fingerprint, now
        # A running system trains by itself, and a failure would only repeat.
        if fingerprint == tried or commands.busy or is_current(store) or read_status(store):
            settled_at = now
        elif now >= max(rest_until, min(changed_at + quiet_s, settled_at + PATIENCE * quiet_s)):
            tried = fingerprint
            await commands.launch("train", background=True)
            settled_at = time.monotonic()
            rest_until = settled_at + (settled_at - now)  # train half of the time at most
