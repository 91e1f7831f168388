"""The command of github.com/colinmarc/hdfs, which Debian calls hdfs-cli. It has no settings."""

from bench.contestant import Command
from bench.install import from_go
from bench.jobs import ON_CLUSTER, Job, Kind
from bench.terms import DELETE_GLOB

_PACKAGE = "github.com/colinmarc/hdfs/v2/cmd/hdfs"
_VERSION = "v2.4.0"


class GoClient(Command):
    name = "go"
    kinds = ON_CLUSTER

    def install(self) -> str:
        self._program = from_go(_PACKAGE, _VERSION)
        return f"colinmarc/hdfs {_VERSION}"

    def command(self, job: Job) -> list[str]:
        source = job.url + job.source
        get = ["get", source, job.target]
        put = ["put", job.source, job.url + job.target]
        arguments = {
            Kind.LIST: ["ls", source],
            Kind.WALK: ["ls", "-R", source],
            Kind.DELETE: ["rm", f"{source}/{DELETE_GLOB}"],
            Kind.READ: ["cat", source],
            Kind.GET: get,
            Kind.GET_FILES: get,
            Kind.PUT: put,
            Kind.PUT_FILES: put,
        }
        return [self._program, *arguments[job.kind]]
