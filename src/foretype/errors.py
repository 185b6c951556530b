"""The one exception that a user's mistake raises."""


class Error(Exception):
    """Something the user can put right. The message says what went wrong and what to do."""

    __module__ = "foretype"


def missing_extra(feature: str, extra: str) -> Error:
    return Error(
        f'{feature} needs the {extra} extra. In a clone of Foretype, run: pip install ".[{extra}]"'
    )
