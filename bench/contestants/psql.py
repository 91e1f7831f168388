"""PostgreSQL's own client, to and from a local file, which shows what the server allows."""

import subprocess
from pathlib import Path

from bench.contestant import Command
from bench.jobs import WITH_DATABASE, Job, Kind
from bench.results import Role
from bench.terms import TABLE
from tools.workspace import tool


class Psql(Command):
    name = "psql"
    role = Role.FLOOR
    kinds = WITH_DATABASE

    def install(self) -> str:
        return subprocess.check_output([tool("psql"), "--version"], text=True).split()[2]

    def command(self, job: Job) -> list[str]:
        psql = [tool("psql"), "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        if job.kind == Kind.FROM_DATABASE:
            return [*psql, job.source, rf"-c\copy {TABLE} TO '{self.stage.local_target()}' CSV"]
        files = sorted(Path(job.local_copy).iterdir())
        return [*psql, job.target, *(rf"-c\copy {TABLE} FROM '{file}' CSV" for file in files)]
