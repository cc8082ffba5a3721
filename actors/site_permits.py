"""The central actor that leases each site to one worker at a time."""

from time import monotonic

import ray

from graffiti_ray.crawl.permits import Answer, Claim, PermitBook

SITE_PERMITS = "SitePermits"
CLOSED_AFTER_RESTART_S = 2


class SitePermits:
    def __init__(self) -> None:
        restarted = ray.get_runtime_context().was_current_actor_reconstructed
        self._book = PermitBook(monotonic() + CLOSED_AFTER_RESTART_S if restarted else 0)

    def __repr__(self) -> str:
        return SITE_PERMITS

    def answer(self, claim: Claim) -> Answer:
        return self._book.answer(claim, monotonic())
