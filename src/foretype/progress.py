"""How long jobs tell their caller how far they are."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called, from any thread, with the name of a stage and the share of it that is done (0 to 1)."""


def silent(stage: str, done: float) -> None:
    """The `Progress` of a caller who isn't watching."""
