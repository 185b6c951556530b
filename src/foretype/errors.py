"""The one exception that a user's mistake raises."""


class Error(Exception):
    """Something the user can put right. The message says what went wrong and what to do."""

    __module__ = "foretype"
