"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]  # the step's name, and the share done if known
Notify = Callable[[str], None]  # a sentence for the user, while the work goes on


def silent(*_: object) -> None:
    """A Progress or Notify for a caller that does not listen."""
