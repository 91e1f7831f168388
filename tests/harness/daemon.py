"""One server process. All its state is in its directory, so any process can take it over."""

import os
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.profiles import LOOPBACK
from harness.waiting import wait_until
from tools.workspace import DevError


def _status(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state onwards. Empty once the process has gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return []


def _start_time(pid: int) -> str | None:
    """What tells a process from a later one with the same id. None once it has ended."""
    if not (fields := _status(pid)):
        return None
    state, threads, start_time = fields[0], fields[17], fields[19]
    # Files and ports are released only when the last thread has gone.
    return None if state == "Z" and threads == "1" else start_time


class Daemon:
    def __init__(self, directory: Path, port: int) -> None:
        self.directory = directory
        self.name = directory.name
        #: A NameNode's RPC port, or a DataNode's data port.
        self.port = port
        self.log = directory / "log"
        self._pid_file = directory / "pid"
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int | None:
        """None unless it is running."""
        if not self._pid_file.exists():
            return None
        pid, start_time = self._pid_file.read_text().split()
        return int(pid) if _start_time(int(pid)) == start_time else None

    def spawn(self, command: Sequence[str], environment: Mapping[str, str], detached: bool) -> None:
        """Unless `detached`, its standard input is a pipe that ends when this process does."""
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                command,
                env=environment,
                cwd=self.directory,
                stdin=subprocess.DEVNULL if detached else subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=detached,
                # The kernel hangs up on an orphaned group, which ends even a frozen daemon.
                process_group=None if detached else 0,
            )
        self._pid_file.write_text(f"{self._child.pid} {_start_time(self._child.pid)}")

    def wait_until_listening(self) -> None:
        wait_until(self._is_listening, f"{self.name} to listen; see {self.log}", timeout=180)

    def kill(self) -> None:
        """Ends it with no chance to say goodbye."""
        self._signal(signal.SIGKILL)
        wait_until(lambda: self.pid is None, f"{self.name} to end")
        if self._child:
            self._child.communicate()
            self._child = None

    def freeze(self) -> None:
        """Makes it silent: connections stay open, new ones are accepted, nothing is answered."""
        self._signal(signal.SIGSTOP)
        if pid := self.pid:  # Its threads run on until one of them has seen the signal.
            wait_until(lambda: _status(pid)[:1] in (["T"], []), f"{self.name} to stop")

    def thaw(self) -> None:
        self._signal(signal.SIGCONT)

    def _signal(self, number: signal.Signals) -> None:
        if pid := self.pid:
            os.kill(pid, number)

    def _is_listening(self) -> bool:
        if self.pid is None:
            raise DevError(f"{self.name} ended. From {self.log}:\n{self.log.read_text()[-3000:]}")
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0
