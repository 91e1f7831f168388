"""howdah with its defaults, through each of its interfaces."""

import json
import subprocess
import sys
from dataclasses import astuple

from bench.calls import call_for
from bench.contestant import Command
from bench.contestants.hadoop import shell_arguments
from bench.jobs import IN_A_FORM, ON_CLUSTER, ON_STANDARD_INPUT, THROUGH_FSSPEC, Job, Kind
from bench.results import Role
from bench.terms import DELETE_GLOB
from bench.warm import Warm
from tools.workspace import PYTHON_PACKAGE, ROOT, built_program

#: The names of the five interfaces, for a Row that wants them all.
INTERFACES = frozenset({"howdah", "howdah-dfs", "howdah-job", "howdah-api", "howdah-python"})


def version() -> str:
    return subprocess.check_output([built_program("howdah"), "--version"], text=True).strip()


def with_package(python: str, driver: str) -> list[str]:
    """The command that runs a module of bench.drivers where it can import howdah."""
    path = f"PYTHONPATH={ROOT}:{PYTHON_PACKAGE}"
    return ["env", path, python, "-P", "-m", f"bench.drivers.{driver}"]


class HowdahCommand(Command):
    name = "howdah"
    role = Role.HOWDAH
    kinds = frozenset(Kind) - THROUGH_FSSPEC

    def install(self) -> str:
        return version()

    def command(self, job: Job) -> list[str]:
        return [str(built_program("howdah")), *call_for(job).arguments()]


class HowdahShell(HowdahCommand):
    """`howdah dfs`, with the very arguments that Java's shell gets."""

    name = "howdah-dfs"
    kinds = ON_CLUSTER

    def command(self, job: Job) -> list[str]:
        return [str(built_program("howdah")), "dfs", *shell_arguments(job)]


class HowdahJob(HowdahCommand):
    """The same work as the one step of `howdah run`."""

    name = "howdah-job"

    def command(self, job: Job) -> list[str]:
        call = call_for(job)
        step = {"name": "timed", call.operation: {**call.operands, **call.options}}
        file = self.stage.scratch / "job.yaml"
        file.write_text(json.dumps({"steps": [step]}))
        return [str(built_program("howdah")), "run", str(file)]


class HowdahApi(Warm):
    name = "howdah-api"
    role = Role.HOWDAH
    kinds = ON_CLUSTER | IN_A_FORM | {Kind.FILTER}

    def install(self) -> str:
        return version()

    def server(self) -> list[str]:
        return [str(built_program("bench_api")), DELETE_GLOB]


class HowdahPython(HowdahApi):
    name = "howdah-python"
    kinds = HowdahCommand.kinds - ON_STANDARD_INPUT - {Kind.INFO}

    def server(self) -> list[str]:
        return with_package(sys.executable, "operations")

    def request(self, job: Job) -> list[str]:
        return [json.dumps(astuple(call_for(job)))]
