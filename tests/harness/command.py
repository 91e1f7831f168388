"""Runs the howdah binary as a user would, cut off from the environment of whoever tests it."""

import contextlib
import json
import os
import select
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.cluster import Cluster
from harness.isolation import NO_LOOK_UPS
from harness.site_files import write_settings

type Argument = str | int | os.PathLike[str]
type Message = Mapping[str, Any]
#: Bytes or text as they are; messages as JSON Lines.
type Input = bytes | str | Iterable[Message]
#: Variables to set or, with None, to remove.
type Variables = Mapping[str, str | None]

TIMEOUT = 120.0
#: A sanitizer's own default of 1 would pass for an ordinary failure.
SANITIZER_STATUS = 99
SANITIZER_OPTIONS = {
    f"{name}_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1"
    for name in ("ASAN", "UBSAN", "TSAN")
}
# A second signal ends the command without joining its threads, and a child of fork starts its own.
SANITIZER_OPTIONS["TSAN_OPTIONS"] += ":report_thread_leaks=0:die_after_fork=0"
_SUPPRESSIONS = Path(__file__).with_name("tsan_suppressions.txt")
SANITIZER_OPTIONS["TSAN_OPTIONS"] += f":suppressions='{_SUPPRESSIONS}'"


def _encode(data: Input) -> bytes:
    if isinstance(data, bytes):
        return data
    if isinstance(data, str):
        return data.encode()
    return "".join(json.dumps(message) + "\n" for message in data).encode()


@dataclass(frozen=True)
class Result:
    status: int  #: Negative if a signal killed the command.
    stdout: bytes
    stderr: str

    @property
    def text(self) -> str:
        """Standard output as text."""
        return self.stdout.decode()

    @property
    def lines(self) -> list[dict[str, Any]]:
        """Standard output as JSON Lines."""
        return [json.loads(line) for line in self.stdout.splitlines()]

    def column(self, key: str) -> list[Any]:
        """One key's value from each of `lines`."""
        return [line[key] for line in self.lines]


class Running:
    """A command that has been started, with pipes to its standard input and output."""

    def __init__(self, command: list[str], environment: Mapping[str, str], cwd: Path) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `kill`)
        self._unread = b""
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, env=environment, cwd=cwd, stdin=pipe, stdout=pipe, stderr=self._errors
        )

    def send(self, data: Input) -> None:
        """Writes to standard input and leaves it open. Blocks while the pipe is full."""
        assert self.process.stdin
        self.process.stdin.write(_encode(data))
        self.process.stdin.flush()

    def read_line(self, timeout: float = TIMEOUT) -> bytes:
        """The next line of standard output, with its end."""
        assert self.process.stdout
        deadline = time.monotonic() + timeout
        while b"\n" not in self._unread:
            remaining = max(0, deadline - time.monotonic())
            if not select.select([self.process.stdout], [], [], remaining)[0]:
                raise TimeoutError(f"howdah printed no line in {timeout} s: {self._stderr()}")
            if not (data := os.read(self.process.stdout.fileno(), 1 << 16)):
                raise EOFError(f"howdah ended with {self.process.wait()}: {self._stderr()}")
            self._unread += data
        line, end, self._unread = self._unread.partition(b"\n")
        return line + end

    def read_message(self, timeout: float = TIMEOUT) -> dict[str, Any]:
        return dict(json.loads(self.read_line(timeout)))

    def finish(self, stdin: Input = b"", timeout: float = TIMEOUT) -> Result:
        """Sends the last input and waits. The result has the output that was not read yet."""
        try:
            rest, _ = self.process.communicate(_encode(stdin), timeout)
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise TimeoutError(f"howdah still ran after {timeout} s: {self._stderr()}") from None
        result = Result(self.process.returncode, self._unread + rest, self._stderr())
        assert result.status != SANITIZER_STATUS, result.stderr
        return result

    def kill(self) -> None:
        if self._errors.closed:
            return
        self.process.kill()
        with contextlib.suppress(BrokenPipeError), self.process, self._errors:
            pass  # Leaving the block closes the pipes and reaps the process.

    def _stderr(self) -> str:
        descriptor = self._errors.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")


class Howdah:
    """`howdah("list", url)` runs the command to its end. It starts with no cluster configured."""

    def __init__(self, binary: Path, home: Path, cwd: Path) -> None:
        self.binary = binary
        self.cwd = cwd
        # Were this left unset, the machine's /etc/hadoop/conf would be read.
        write_settings(home / "empty-conf", {})
        self.environment = (
            SANITIZER_OPTIONS
            | NO_LOOK_UPS
            | {
                "PATH": os.defpath,
                "HOME": str(home),
                "LANG": "C.UTF-8",
                "TZ": "UTC",
                "HADOOP_CONF_DIR": str(home / "empty-conf"),
            }
        )
        self._started: list[Running] = []

    def use(self, cluster: Cluster) -> None:
        """Gives later runs this cluster's configuration and its ordinary user."""
        self.environment |= cluster.environment()

    def popen(
        self, *arguments: Argument, env: Variables | None = None, cwd: Path | None = None
    ) -> Running:
        """Starts the command. It is killed at the end of the test if it still runs."""
        variables = {**self.environment, **(env or {})}
        environment = {name: value for name, value in variables.items() if value is not None}
        command = [str(self.binary), *map(str, arguments)]
        self._started.append(Running(command, environment, cwd or self.cwd))
        return self._started[-1]

    def __call__(
        self,
        *arguments: Argument,
        stdin: Input = b"",
        status: int | None = None,
        env: Variables | None = None,
        cwd: Path | None = None,
        timeout: float = TIMEOUT,
    ) -> Result:
        """With `status`, any other exit status fails the test."""
        running = self.popen(*arguments, env=env, cwd=cwd)
        result = running.finish(stdin, timeout)
        running.kill()
        assert status in (None, result.status), f"status {result.status}: {result.stderr}"
        return result

    def ok(self, *arguments: Argument, **options: Any) -> Result:
        """Runs the command, which must succeed."""
        return self(*arguments, status=0, **options)

    def close(self) -> None:
        for running in self._started:
            running.kill()
