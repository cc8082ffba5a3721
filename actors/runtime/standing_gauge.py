"""A metric that is set seldom."""

import threading
import time

from ray.util.metrics import Gauge

REPEAT_EVERY_S = 3


class StandingGauge:
    """Ray exports a gauge only for the few seconds after it was set, so this sets it again."""

    def __init__(self, name: str, description: str) -> None:
        self._gauge = Gauge(name, description)
        self.value: float | None = None
        threading.Thread(target=self._repeat, daemon=True).start()

    def _repeat(self) -> None:
        while True:
            time.sleep(REPEAT_EVERY_S)
            if self.value is not None:
                self._gauge.set(self.value)
