"""A job in howdah's own terms, from which its command line, job file and Python call follow."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from bench.forms import Form
from bench.jobs import Job, Kind, Option
from bench.sample_csv import SCHEMA
from bench.terms import DELETE_GLOB, NULL, TABLE


@dataclass(frozen=True)
class Call:
    operation: str
    #: In order, by the names that a job file gives them.
    operands: Mapping[str, str]
    #: By their long names, without the dashes in front.
    options: Mapping[str, Option]

    def arguments(self) -> list[str]:
        words = [self.operation, *self.operands.values()]
        for name, value in self.options.items():
            values = value if isinstance(value, list) else [value]
            words += [f"--{name}" if each is True else f"--{name}={each}" for each in values]
        return words


def _write(source: str, target: str, mode: str = "create") -> Call:
    return Call("write", {"path": target}, {"body-from": source, "mode": mode})


def _load(job: Job, options: Mapping[str, Option]) -> Call:
    inputs = sorted(map(str, Path(job.source).iterdir()))
    target = {"dir": job.url + job.target}
    return Call("load", target, {"input-null": NULL, "input": inputs, **options})


def _in_a_form(job: Job) -> Call:
    form = Form.of(job.form)
    options: dict[str, Option] = {"format": form.format, "dialect": form.dialect}
    if form.format == "jsonl":
        options["columns"] = form.columns.split(",")
    if job.kind == Kind.EXTRACT_FORM:
        return Call("extract", {"dir": f"file:{job.source}"}, {**options, "output": job.target})
    options |= {"input": job.source, "file-format": form.file_format, "compress": form.compress}
    options["sequence-compression"] = form.sequence_compression or False
    return Call("load", {"dir": f"file:{job.target}"}, options)


def _plain_call(job: Job) -> Call:
    remote_source, remote_target = job.url + job.source, job.url + job.target
    local_source, local_target = f"file:{job.source}", f"file:{job.target}"
    match job.kind:
        case Kind.LIST:
            return Call("list", {"path": remote_source}, {})
        case Kind.WALK:
            return Call("list", {"path": remote_source}, {"recursive": True})
        case Kind.INFO:
            return Call("info", {"path": remote_source}, {})
        case Kind.FILTER:
            shown = {"file-filter": job.target, "totals": "shown"}
            return Call("info", {"path": remote_source}, shown)
        case Kind.DELETE:
            return Call("delete", {"path": remote_source}, {"glob": DELETE_GLOB, "permanent": True})
        case Kind.READ:
            return _write(remote_source, "file:/dev/null", "append")
        case Kind.GET:
            return _write(remote_source, local_target)
        case Kind.PUT:
            return _write(local_source, remote_target)
        case Kind.PIPE:
            return Call("write", {"path": remote_target}, {"mode": "create"})
        case Kind.GET_FILES:
            return Call("copy", {"source": remote_source, "dest": local_target}, {})
        case Kind.PUT_FILES:
            return Call("copy", {"source": local_source, "dest": remote_target}, {})
        case Kind.MESSAGES:
            template = remote_target + "/${sensor}"
            return Call("write", {"path": template}, {"stdin": True, "separator": "\n"})
        case Kind.EXTRACT:
            return Call("extract", {"dir": local_source}, {"null": NULL, "output": job.target})
        case Kind.LOAD:
            options = {"input": job.source, "input-null": NULL, "compress": "gzip"}
            return Call("load", {"dir": local_target}, options)
        case Kind.EXTRACT_FORM | Kind.LOAD_FORM:
            return _in_a_form(job)
        case Kind.LOAD_TEXT:
            return _load(job, {})
        case Kind.LOAD_PARQUET:
            return _load(job, {"file-format": "parquet", "compress": "snappy", "schema": SCHEMA})
        case Kind.EXTRACT_TEXT | Kind.EXTRACT_PARQUET:
            return Call("extract", {"dir": remote_source}, {"output": job.target})
        case Kind.FROM_DATABASE:
            return Call("load", {"dir": remote_target}, {"from": job.source, "table": TABLE})
        case Kind.TO_DATABASE:
            return Call("extract", {"dir": remote_source}, {"to": job.target, "table": TABLE})
    raise ValueError(f"no operation does {job.kind}")


def call_for(job: Job) -> Call:
    call = _plain_call(job)
    options = {**call.options, **job.options}
    return replace(
        call, options={name: each for name, each in options.items() if each is not False}
    )
