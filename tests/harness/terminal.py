"""A real shell in a real terminal, with howdah on its PATH."""

import codecs
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from typing import Self

from harness.command import TIMEOUT, Howdah
from tools.workspace import tool

#: For each shell: how it starts without the user's files, and the line that prepares it.
SHELLS = {
    "bash": (["--norc", "--noprofile"], 'eval "$(howdah completion bash)"'),
    "zsh": (["-f"], 'autoload -U compinit; compinit -u -D; eval "$(howdah completion zsh)"'),
    "fish": (
        ["--no-config", "--features", "no-query-term"],
        "set fish_autosuggestion_enabled 0; howdah completion fish | source",
    ),
}


class Terminal:
    def __init__(self, howdah: Howdah, shell: str = "bash", columns: int = 100) -> None:
        self._controller, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 40, columns, 0, 0))
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._unread = ""
        self._status = "$status" if shell == "fish" else "$?"
        options, preparation = SHELLS[shell]
        path = f"{howdah.binary.parent}:{os.defpath}"
        self._process = subprocess.Popen(
            ["bash" if shell == "bash" else tool(shell), *options, "-i"],
            env=howdah.environment | {"PATH": path, "TERM": "xterm", "INPUTRC": os.devnull},
            cwd=howdah.cwd,
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0),  # noqa: PLW1509
        )
        os.close(terminal)
        self.run(preparation)

    def type(self, keys: str) -> None:
        os.write(self._controller, keys.encode())

    def wait_for(self, pattern: str) -> str:
        """What was shown since the last wait, to the end of the first match."""
        deadline = time.monotonic() + TIMEOUT
        while not (found := re.search(pattern, self._unread)):
            remaining = max(0, deadline - time.monotonic())
            if not select.select([self._controller], [], [], remaining)[0]:
                raise TimeoutError(f"the terminal showed no {pattern!r}: {self._unread!r}")
            self._unread += self._decode(os.read(self._controller, 1 << 16))
        shown, self._unread = self._unread[: found.end()], self._unread[found.end() :]
        return shown

    def start(self, keys: str) -> None:
        """Types a command line and enters it."""
        self.type(f"{keys} ; echo ended-with-{self._status}.\n")

    def finish(self, status: int | None = None) -> str:
        """Waits for that command's end, and gives what was shown."""
        shown = self.wait_for(r"ended-with-\d+\.")
        assert status is None or shown.endswith(f"-{status}."), shown
        return shown

    def run(self, keys: str, status: int | None = None) -> str:
        self.start(keys)
        return self.finish(status)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # A shell passes a hang-up on to its jobs.
        self._process.send_signal(signal.SIGHUP)
        os.close(self._controller)
        self._process.wait(TIMEOUT)
