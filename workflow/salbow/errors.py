"""The one error that users see without a traceback."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class SalbowError(ValueError):
    """Says what is wrong, where, and what to do."""


@contextmanager
def briefly() -> Iterator[None]:
    """End the process with the message alone, where Snakemake would wrap it in a traceback."""
    try:
        yield
    except (SalbowError, OSError) as error:
        tidy = "\r\033[K\033[?25h" if sys.__stderr__ and sys.__stderr__.isatty() else ""  # after a progress bar
        print(f"{tidy}Error: {error}", file=sys.__stderr__, flush=True)
        os._exit(1)
