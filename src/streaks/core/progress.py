"""The library's logger and progress callback. The library never prints."""

import logging
from collections.abc import Callable

Progress = Callable[[int, int | None], None]
"""Called with the work done and the total, which is None when it is not known."""

logger = logging.getLogger("streaks")
logger.addHandler(logging.NullHandler())


def ignore_progress(done: int, total: int | None) -> None:
    """Do nothing: the default `progress` callback."""
