"""Carries the sheets of `howdah spread` by hand, so that a test chooses which attempts are made."""

import json
from collections.abc import Callable
from typing import Any

from harness.command import Howdah, Running, Variables

type Lines = list[dict[str, Any]]


def parse(sheet: str) -> Lines:
    return [json.loads(line) for line in sheet.split("\n") if line]


def receive(command: Running) -> str:
    return b"".join(iter(command.read_line, b"\n")).decode()


class Spread:
    """A driver that has been started. `job` and `tasks` are those of its present round."""

    def __init__(self, howdah: Howdah, operation: str, **options: Any) -> None:
        self.howdah = howdah
        self.driver = howdah.popen("spread", "driver")
        #: The number of tasks in each round so far.
        self.rounds: list[int] = []
        self.job = ""
        self.tasks: list[str] = []
        self.answer: Lines = []
        request: Lines = [{"is": "request", "operation": operation}]
        for name, given in options.items():
            request += (
                {"is": "option", "name": name.strip("_").replace("_", "-"), "value": value}
                for value in (given if isinstance(given, list) else [given])
            )
        self.driver.send(request)
        self.driver.send("\n")
        self._advance()

    def attempt(self, task: str, env: Variables | None = None) -> str:
        """The report of one attempt."""
        done = self.howdah.ok("spread", "task", stdin=f"{self.job}\n{task}\n", env=env)
        return done.text.removesuffix("\n")

    def hand_in(self, reports: list[str]) -> None:
        self.driver.send("".join(report + "\n" for report in reports))
        self._advance()

    def run(self, attempt: Callable[[str], str] | None = None) -> Lines:
        """Runs every round, and gives the results of a driver that must succeed."""
        assert self._finish(attempt or self.attempt) == 0, self.answer
        return self.answer

    def error(self) -> dict[str, Any]:
        """Runs every round of a driver that must fail."""
        assert self._finish(self.attempt) != 0, self.answer
        return dict(self.answer[0]["error"])

    def _finish(self, attempt: Callable[[str], str]) -> int:
        while self.tasks:
            self.hand_in([attempt(task) for task in self.tasks])
        return self.driver.finish().status

    def _advance(self) -> None:
        self.answer = parse(receive(self.driver))
        self.tasks = []
        if self.answer and self.answer[0]["is"] == "round":
            self.job = receive(self.driver)
            self.tasks = [receive(self.driver) for _ in range(self.answer[0]["tasks"])]
            self.rounds.append(len(self.tasks))
