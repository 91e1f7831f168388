"""The cheapest clients that still make the servers do a job's work. Drivers are in probes/."""

from typing import ClassVar

from bench.contestant import Command, Contestant
from bench.jobs import Job
from bench.results import Role
from bench.warm import Warm
from tools.workspace import built_program


class Probe(Contestant):
    """Sets the floor of each workload that it takes part in."""

    role = Role.FLOOR
    is_probe = True
    #: Its driver is probes/PROGRAM.cc.
    program: ClassVar[str]

    def install(self) -> str:
        return f"bench/probes/{self.program}.cc"

    def executable(self) -> str:
        return str(built_program(f"probe_{self.program}"))


class CommandProbe(Probe, Command):
    """A process for each job, compared with the command."""

    def command(self, job: Job) -> list[str]:
        return [self.executable(), job.kind, job.url, job.source, job.target]


class WarmProbe(Probe, Warm):
    """One process for all jobs, compared with the library. drivers/serving.h has its loop."""

    def server(self) -> list[str]:
        return [self.executable()]
