"""rclone, told to work in parallel, to write in place and to check nothing first."""

from bench.contestant import Command
from bench.install import from_conda
from bench.jobs import ON_CLUSTER, Job, Kind
from bench.terms import DELETE_GLOB, RCLONE_REMOTE, THREADS
from harness.profiles import USER

_VERSION = "1.73.3"
_ON_BUCKETS = [
    "--fast-list",
    "--use-server-modtime",
    "--s3-no-check-bucket",
    "--s3-no-head",
    "--s3-no-head-object",
    "--azureblob-no-check-container",
]


class Rclone(Command):
    name = "rclone"
    kinds = ON_CLUSTER

    def install(self) -> str:
        self._program = from_conda("rclone", _VERSION)
        return _VERSION

    def command(self, job: Job) -> list[str]:
        scheme, _, authority = job.url.partition("://")
        if scheme == "hdfs":
            remote, options = ":hdfs:", [f"--hdfs-namenode={authority}", f"--hdfs-username={USER}"]
        else:
            remote, options = f"{RCLONE_REMOTE}:{authority.partition('@')[0]}", _ON_BUCKETS
        source = remote + job.source
        copy = ["copyto", "--inplace", "--no-check-dest"]
        get = [*copy, source, job.target]
        put = [*copy, job.source, remote + job.target]
        arguments = {
            Kind.LIST: ["lsf", source],
            Kind.WALK: ["lsf", "--recursive", source],
            Kind.DELETE: ["delete", f"--include=/{DELETE_GLOB}", source],
            Kind.READ: ["cat", "--discard", source],
            Kind.GET: get,
            Kind.GET_FILES: get,
            Kind.PUT: put,
            Kind.PUT_FILES: put,
        }
        return [
            self._program,
            *arguments[job.kind],
            "--config=/dev/null",
            *options,
            f"--checkers={THREADS}",
            f"--transfers={THREADS}",
        ]
