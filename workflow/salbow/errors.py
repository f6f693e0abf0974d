"""The one error that users see without a traceback."""


class SalbowError(ValueError):
    """Says what is wrong, where, and what to do."""
