"""Hadoop's Java client, kept warm in one JVM: what we write it reads, and the reverse."""

import base64
import json
import subprocess
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, Unpack

from harness.profiles import SUPERUSER

_SEND_SIZE = 4 << 20


class JavaError(Exception):
    """An exception that the Java client threw; `exception` is its class's full name."""

    def __init__(self, exception: str, message: str | None) -> None:
        super().__init__(f"{exception}: {message}")
        self.exception = exception


class Layout(TypedDict, total=False):
    """How a new file is stored. What is left out follows the cluster's settings."""

    block_size: int
    replication: int
    checksum: Literal["CRC32", "CRC32C", "NULL"]
    chunk_size: int


@dataclass(frozen=True)
class Status:
    path: str
    type: Literal["file", "directory", "link"]
    size: int
    owner: str
    group: str
    mode: int
    replication: int
    block_size: int
    modified: int  #: Milliseconds since the epoch, like `accessed`.
    accessed: int


@dataclass(frozen=True)
class Block:
    name: str  #: Also the name of each replica's file.
    generation: int
    offset: int
    length: int
    ports: list[int]  #: The data ports of the DataNodes that hold it.


class OracleProcess:
    """The JVM, which serves one request at a time and ends with its standard input."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str], log: Path) -> None:
        self._log = log
        self._lock = threading.Lock()
        with log.open("ab") as errors:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                command, env=environment, stdin=pipe, stdout=pipe, stderr=errors
            )

    def call(self, request: Mapping[str, Any]) -> Any:
        assert self._process.stdin and self._process.stdout
        with self._lock:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
            line = self._process.stdout.readline()
        if not line:
            raise RuntimeError(f"the oracle ended:\n{self._log.read_text()[-2000:]}")
        reply = json.loads(line)
        if "exception" in reply:
            raise JavaError(reply["exception"], reply["message"])
        return reply["result"]

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


@dataclass(frozen=True)
class Stream:
    """A file that Java holds open for writing, and whose lease it renews."""

    oracle: "Oracle"
    handle: int

    def write(self, data: bytes, *, flush: bool = True) -> None:
        """Writes and, with `flush`, makes the bytes visible to readers (hflush)."""
        for start in range(0, len(data), _SEND_SIZE):
            piece = base64.b64encode(data[start : start + _SEND_SIZE]).decode()
            self.oracle.call("send", stream=self.handle, data=piece, flush=flush)

    def close(self) -> None:
        self.oracle.call("close", stream=self.handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Oracle:
    """The Java client as one user. Paths are absolute and literal, with no scheme."""

    process: OracleProcess
    user: str

    def as_user(self, user: str) -> "Oracle":
        return Oracle(self.process, user)

    @property
    def superuser(self) -> "Oracle":
        return self.as_user(SUPERUSER)

    def call(self, operation: str, **arguments: Any) -> Any:
        """Runs the method of Operations.java with this name."""
        return self.process.call({"op": operation, "user": self.user, **arguments})

    def setting(self, key: str, files: Sequence[Path]) -> str:
        """The trimmed value that Java reads from these site files alone."""
        return str(self.call("setting", key=key, files=[*map(str, files)]))

    def open(self, path: str, *, append: bool = False, **layout: Unpack[Layout]) -> Stream:
        """Creates or replaces a file, with its parents; or opens one to append to it."""
        return Stream(self, self.call("open", path=path, append=append, **layout))

    def write(self, path: str, data: bytes = b"", **layout: Unpack[Layout]) -> None:
        with self.open(path, **layout) as stream:
            stream.write(data, flush=False)

    def append(self, path: str, data: bytes) -> None:
        with self.open(path, append=True) as stream:
            stream.write(data, flush=False)

    def create_files(
        self, paths: Iterable[str], data: bytes = b"", **layout: Unpack[Layout]
    ) -> None:
        """Creates many files with the same content, in parallel."""
        self.call("createFiles", paths=[*paths], data=base64.b64encode(data).decode(), **layout)

    def read(self, path: str, offset: int = 0, length: int | None = None) -> bytes:
        return base64.b64decode(self.call("read", path=path, offset=offset, length=length))

    def sha256(self, path: str) -> str:
        return str(self.call("sha256", path=path))

    def checksum(self, path: str) -> tuple[str, str]:
        """Hadoop's file checksum: the algorithm's name, and the value in hexadecimal."""
        result = self.call("checksum", path=path)
        return result["algorithm"], result["hex"]

    def concat(self, path: str, sources: Sequence[str]) -> None:
        """Moves the blocks of `sources` to the end of `path`, leaving short blocks inside it."""
        self.call("concat", path=path, sources=sources)

    def blocks(self, path: str) -> list[Block]:
        return [Block(**block) for block in self.call("blocks", path=path)]

    def is_closed(self, path: str) -> bool:
        return bool(self.call("isClosed", path=path))

    def recover_lease(self, path: str) -> bool:
        """Starts taking a file from its writer. True once it is closed."""
        return bool(self.call("recoverLease", path=path))

    def stat(self, path: str) -> Status | None:
        """None if nothing is there. Links are not followed."""
        try:
            return Status(**self.call("stat", path=path))
        except JavaError as error:
            if error.exception == "java.io.FileNotFoundException":
                return None
            raise

    def list(self, path: str, *, recursive: bool = False) -> Sequence[Status]:
        """In the NameNode's order, each directory before its contents."""
        return [Status(**entry) for entry in self.call("list", path=path, recursive=recursive)]

    def mkdirs(self, path: str) -> None:
        self.call("mkdirs", path=path)

    def delete(self, path: str) -> bool:
        """Removes a file or a tree for good. False if nothing was there."""
        return bool(self.call("delete", path=path))

    def rename(self, path: str, target: str) -> None:
        self.call("rename", path=path, target=target)

    def symlink(self, path: str, target: str) -> None:
        """Makes a link at `path` that leads to `target`."""
        self.call("symlink", path=path, target=target)

    def set_times(self, path: str, *, modified: int = -1, accessed: int = -1) -> None:
        """In milliseconds since the epoch."""
        self.call("setTimes", path=path, modified=modified, accessed=accessed)

    def set_permission(self, path: str, mode: int) -> None:
        self.call("setPermission", path=path, mode=mode)

    def shell(self, *arguments: str) -> tuple[int, str]:
        """Runs `hdfs dfs ARGUMENTS`. Gives its status, and both its outputs as one."""
        result = self.call("shell", arguments=arguments)
        return result["status"], result["output"]

    def shell_apart(self, *arguments: str) -> tuple[int, str, str]:
        """The same with the status as a process has it, then standard output and standard error."""
        result = self.call("shell", arguments=arguments, apart=True)
        return result["status"] % 256, result["output"], result["errors"]

    def admin(self, *arguments: str) -> tuple[int, str]:
        """As `shell`, for `hdfs dfsadmin ARGUMENTS`."""
        result = self.call("shell", arguments=arguments, admin=True)
        return result["status"], result["output"]

    def fetch_token(
        self, file: Path, *, renewer: str = "", form: Literal["writable", "protobuf"] = "writable"
    ) -> Path:
        """Writes a local token file with a new delegation token of this user's, and gives it."""
        self.call("fetchToken", file=str(file), renewer=renewer, format=form.upper())
        return file

    def read_tokens(self, file: Path) -> Sequence[dict[str, Any]]:
        """What Java finds in a token file, by kind. `encoded` is the form for HADOOP_TOKEN."""
        return sorted(self.call("readTokens", file=str(file)), key=lambda token: token["kind"])

    def cancel_tokens(self, file: Path) -> None:
        self.call("cancelTokens", file=str(file))

    def with_tokens(self, file: Path) -> "Oracle":
        """A client that has this token file, as it is at the first call, and no ticket."""
        return self.as_user(f"token:{file}")

    # What follows is for the superuser only, and so is done as the superuser.

    def set_owner(self, path: str, owner: str | None, group: str | None = None) -> None:
        self.superuser.call("setOwner", path=path, owner=owner, group=group)

    def set_quota(self, path: str, *, names: int | None = None, space: int | None = None) -> None:
        self.superuser.call("setQuota", path=path, names=names, space=space)

    def set_erasure_coding(self, path: str, policy: str = "XOR-2-1-1024k") -> None:
        """Adds and enables a policy, and sets it on a directory. The default needs 3 DataNodes."""
        self.superuser.call("setErasureCoding", path=path, policy=policy)

    def create_key(self, name: str, cipher: str = "AES/CTR/NoPadding", bits: int = 128) -> None:
        """Makes a key in the KMS, or a new version of one that is there."""
        self.superuser.call("createKey", name=name, cipher=cipher, bits=bits)

    def create_zone(self, path: str, key: str) -> None:
        """Makes an empty directory an encryption zone with a trash, as `hdfs crypto` does."""
        self.superuser.call("createZone", path=path, key=key)

    def safe_mode(self, action: Literal["ENTER", "LEAVE", "GET"] = "GET") -> bool:
        """Whether the NameNode is in safe mode afterwards."""
        return bool(self.superuser.call("safeMode", action=action))

    def usable_datanodes(self, namenode_url: str, since: float) -> int:
        """How many DataNodes one NameNode has heard from since then; none while in safe mode."""
        arguments = {"server": namenode_url, "since": int(since * 1000)}
        return int(self.superuser.call("usableDataNodes", **arguments))

    def ha_state(self, nameservice: str, namenode: str, become: str = "") -> str:
        """A NameNode's state, after making it `become` active, standby or observer."""
        arguments = {"nameservice": nameservice, "namenode": namenode, "become": become}
        return str(self.superuser.call("haState", **arguments))
