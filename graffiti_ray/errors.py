"""Faults that users can act on. Each message is one sentence that says what to do."""


class GraffitiError(Exception):
    """Takes only its message, so that it survives the trip from an actor."""


class UsageError(GraffitiError):
    """The request itself is wrong: exit status 2, or HTTP 400."""


class StoreError(GraffitiError):
    """The store is missing, empty, full, damaged or too new."""


class NoModelError(GraffitiError):
    """Nothing has been trained yet."""


class SourceError(GraffitiError):
    """A whole source cannot be read."""
