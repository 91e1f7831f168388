"""howdah with its defaults: the command, and the library in a warm process."""

import json
import subprocess
from pathlib import Path

from bench.contestant import Command
from bench.contestants.hadoop import shell_arguments
from bench.jobs import ON_CLUSTER, THROUGH_FSSPEC, Job, Kind
from bench.results import Role
from bench.sample_csv import SCHEMA
from bench.terms import DELETE_GLOB, NULL, TABLE
from bench.warm import Warm
from tools.workspace import built_program


def version() -> str:
    return subprocess.check_output([built_program("howdah"), "--version"], text=True).strip()


def _copy(howdah: str, source: str, target: str, mode: str = "create") -> list[str]:
    return [howdah, "write", target, "--body-from", source, "--mode", mode]


def _load(howdah: str, job: Job) -> list[str]:
    inputs = sorted(map(str, Path(job.source).iterdir()))
    return [howdah, "load", job.url + job.target, "--input-null", NULL, "--input", *inputs]


class HowdahCommand(Command):
    name = "howdah"
    role = Role.HOWDAH
    kinds = frozenset(Kind) - THROUGH_FSSPEC

    def install(self) -> str:
        return version()

    def command(self, job: Job) -> list[str]:
        howdah = str(built_program("howdah"))
        remote_source, remote_target = job.url + job.source, job.url + job.target
        local_source, local_target = f"file:{job.source}", f"file:{job.target}"
        format = ["--format", job.format] if job.format else []
        match job.kind:
            case Kind.LIST:
                return [howdah, "list", remote_source]
            case Kind.WALK:
                return [howdah, "list", remote_source, "--recursive", *format]
            case Kind.INFO:
                return [howdah, "info", remote_source, *format]
            case Kind.DELETE:
                return [howdah, "delete", remote_source, "--glob", DELETE_GLOB, "--permanent"]
            case Kind.READ:
                return _copy(howdah, remote_source, "file:/dev/null", "append")
            case Kind.GET:
                return _copy(howdah, remote_source, local_target)
            case Kind.PUT:
                return _copy(howdah, local_source, remote_target)
            case Kind.PIPE:
                return [howdah, "write", remote_target, "--mode", "create"]
            case Kind.GET_FILES:
                return [howdah, "copy", remote_source, local_target]
            case Kind.PUT_FILES:
                return [howdah, "copy", local_source, remote_target]
            case Kind.MESSAGES:
                template = remote_target + "/${sensor}"
                return [howdah, "write", template, "--stdin", "--separator", "\n"]
            case Kind.EXTRACT:
                return [howdah, "extract", local_source, "--null", NULL, "--output", job.target]
            case Kind.LOAD:
                options = ["--input", job.source, "--input-null", NULL, "--compress", "gzip"]
                return [howdah, "load", local_target, *options]
            case Kind.LOAD_TEXT:
                return _load(howdah, job)
            case Kind.LOAD_PARQUET:
                parquet = ["--file-format", "parquet", "--compress", "snappy", "--schema", SCHEMA]
                return [*_load(howdah, job), *parquet]
            case Kind.EXTRACT_TEXT | Kind.EXTRACT_PARQUET:
                return [howdah, "extract", remote_source, "--output", job.target]
            case Kind.FROM_DATABASE:
                return [howdah, "load", remote_target, "--from", job.source, "--table", TABLE]
            case Kind.TO_DATABASE:
                return [howdah, "extract", remote_source, "--to", job.target, "--table", TABLE]
        raise ValueError(f"the command does no {job.kind}")


class HowdahShell(Command):
    """`howdah dfs`, with the very arguments that Java's shell gets."""

    name = "howdah-dfs"
    role = Role.HOWDAH
    kinds = ON_CLUSTER

    def install(self) -> str:
        return version()

    def command(self, job: Job) -> list[str]:
        return [str(built_program("howdah")), "dfs", *shell_arguments(job)]


class HowdahJob(Command):
    """The same work as the steps of `howdah run`."""

    name = "howdah-job"
    role = Role.HOWDAH
    kinds = frozenset({Kind.GET_FILES, Kind.PUT_FILES, Kind.MESSAGES})

    def install(self) -> str:
        return version()

    def command(self, job: Job) -> list[str]:
        source, target = job.url + job.source, job.url + job.target
        step = {
            Kind.GET_FILES: {"copy": {"source": source, "dest": f"file:{job.target}"}},
            Kind.PUT_FILES: {"copy": {"source": f"file:{job.source}", "dest": target}},
            Kind.MESSAGES: {
                "write": {"path": target + "/${sensor}", "stdin": "true", "separator": "\n"}
            },
        }[job.kind]
        file = self.stage.scratch / "job.yaml"
        file.write_text(json.dumps({"steps": [{"name": "timed", **step}]}))
        return [str(built_program("howdah")), "run", str(file)]


class HowdahApi(Warm):
    name = "howdah-api"
    role = Role.HOWDAH
    kinds = ON_CLUSTER

    def install(self) -> str:
        return version()

    def server(self) -> list[str]:
        return [str(built_program("bench_api")), DELETE_GLOB]
