"""Waiting for a state, with a deadline."""

import time
from collections.abc import Callable


def wait_until[T](probe: Callable[[], T | None], what: str, timeout: float = 60) -> T:
    """Calls `probe` until it gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(pause * 2, 0.1)
    return result
