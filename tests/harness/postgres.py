"""A real PostgreSQL on a loopback port, and databases in it that are inspected without howdah."""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import threading
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal, Self

from harness.profiles import LOOPBACK
from harness.site_files import free_ports
from harness.waiting import wait_until
from tools.workspace import PREFIX, DevError, tool

#: Owns the databases and is no superuser. It needs no password.
OWNER = "etl"
#: Has the same rights, and needs PASSWORD.
GUARDED = "guarded"
PASSWORD = "s3;cr@t/}x"

_ACCESS = f"host all {GUARDED} {LOOPBACK}/32 scram-sha-256\nhost all all {LOOPBACK}/32 trust\n"
_ACCESS += f"host replication all {LOOPBACK}/32 trust\n"
# Ends the server when the process that started it does.
_WATCH_PARENT = '"$@" & read -r _; kill -QUIT $!; wait'


def _unprivileged(directory: Path) -> list[str]:
    """What to put before a server's command, since PostgreSQL refuses to run as root."""
    if os.getuid() != 0:
        return []
    nobody = pwd.getpwnam("nobody")
    prefix = ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
    if subprocess.run([*prefix, "test", "-x", tool("postgres")]).returncode != 0:
        return ["unshare", "--user", f"--map-user={nobody.pw_uid}"]
    os.chown(directory, nobody.pw_uid, nobody.pw_gid)
    return prefix


class Postgres:
    """With a `primary` it is a standby of that one."""

    def __init__(self, settings: Mapping[str, str], primary: "Postgres | None" = None) -> None:
        self.port = next(free_ports())
        self.directory = Path(tempfile.mkdtemp(prefix="howdah-postgres-"))
        data, log = self.directory / "data", self.directory / "log"
        prefix = _unprivileged(self.directory)
        if primary:
            make = [tool("pg_basebackup"), "-d", primary.url("postgres", "admin"), "-R", "-cfast"]
        else:
            make = [tool("initdb"), "--username=admin", "--encoding=UTF8", "--locale=C"]
        make += ["--no-sync", "-D", str(data)]
        subprocess.run([*prefix, *make], cwd="/", check=True, capture_output=True)
        (data / "pg_hba.conf").write_text(_ACCESS)
        own = {"listen_addresses": LOOPBACK, "port": str(self.port), "unix_socket_directories": ""}
        command = [*prefix, tool("postgres"), "-D", str(data)]
        command += [f"--{key}={value}" for key, value in {**settings, **own}.items()]
        with log.open("wb") as out:
            self._server = subprocess.Popen(
                ["sh", "-c", _WATCH_PARENT, "sh", *command],
                cwd="/",
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=out,
                start_new_session=True,
            )
        ready = [tool("pg_isready"), "--quiet", "-d", self.url("postgres", "admin")]
        wait_until(lambda: subprocess.run(ready).returncode == 0, f"PostgreSQL; see {log}")
        self.admin = Database(self, "postgres", "admin")
        if not primary:
            self.admin.run(
                f"CREATE ROLE {OWNER} LOGIN;"
                f"CREATE ROLE {GUARDED} LOGIN PASSWORD '{PASSWORD}' IN ROLE {OWNER}"
            )

    def url(self, database: str, user: str = OWNER, port: int = 0) -> str:
        return f"postgresql://{user}@{LOOPBACK}:{port or self.port}/{database}"

    def create_database(self) -> "Database":
        name = f"db_{uuid.uuid4().hex[:8]}"
        self.admin.run(f"CREATE DATABASE {name} OWNER {OWNER}")
        return Database(self, name)

    def close(self) -> None:
        self._server.communicate()
        shutil.rmtree(self.directory)


class Database:
    def __init__(self, server: Postgres, name: str, user: str = OWNER) -> None:
        self.server = server
        self.name = name
        self.url = server.url(name, user)
        self._psql = [tool("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", "-d", self.url]

    def odbc(self, login: str = f"UID={OWNER}", port: int = 0) -> str:
        """The address through psqlodbc."""
        where = f"Server={LOOPBACK};Port={port or self.server.port};Database={self.name}"
        return f"odbc:Driver={PREFIX / 'lib' / 'psqlodbcw.so'};{where};{login}"

    def run(self, script: str) -> list[str]:
        """The lines of its results, with '|' between values."""
        done = subprocess.run(
            self._psql, input=script.encode(), capture_output=True, env={"PGCLIENTENCODING": "UTF8"}
        )
        if done.returncode != 0:
            raise DevError(done.stderr.decode())
        return done.stdout.decode().split("\n")[:-1]

    @contextlib.contextmanager
    def transaction(self, first: str, last: str = "") -> Iterator[None]:
        """Has run `first` on entry. Runs `last` and commits on exit."""
        pipe = subprocess.PIPE
        with subprocess.Popen(self._psql, stdin=pipe, stdout=pipe, text=True, env={}) as psql:
            assert psql.stdin
            assert psql.stdout
            print(f"BEGIN; {first}; SELECT 'begun';", file=psql.stdin, flush=True)
            assert "begun\n" in psql.stdout
            yield
            psql.communicate(f"{last}; COMMIT;")
            assert psql.returncode == 0

    def wait_for(self, condition: str) -> None:
        """Until another session in this database has a row of pg_stat_activity that meets it."""
        query = f"""SELECT 1 FROM pg_stat_activity
            WHERE datname = '{self.name}' AND pid <> pg_backend_pid() AND {condition}"""
        wait_until(lambda: self.run(query), condition)


class Interrupter:
    """Stands in front of a database, and stops the first connection that sends `word`.

    The server gets those bytes only if `delivers`. The client then has its connection cut, or
    hears nothing more. Other connections pass, unless it is to "stall".
    """

    def __init__(
        self,
        database: Database,
        word: bytes,
        *,
        delivers: bool,
        then: Literal["cut", "silence", "stall"],
    ) -> None:
        self._server_port = database.server.port
        self._word, self._delivers, self._then = word, delivers, then
        self._listener = socket.create_server((LOOPBACK, 0))
        self._sockets = [self._listener]
        self._deaf: socket.socket | None = None
        port = self._listener.getsockname()[1]
        self.url = database.server.url(database.name, port=port) + "?sslmode=disable"
        self._odbc = database.odbc(port=port) + ";SSLmode=disable"
        self.struck = threading.Event()
        threading.Thread(target=self._accept, daemon=True).start()

    def odbc(self) -> str:
        return self._odbc

    def _is_stalled(self) -> bool:
        return self._then == "stall" and self.struck.is_set()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while client := self._listener.accept()[0]:
                server = socket.create_connection((LOOPBACK, self._server_port))
                self._sockets += [client, server]
                for ends in ((client, server, True), (server, client, False)):
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source: socket.socket, target: socket.socket, is_upward: bool) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if is_upward and self._word in data and not self.struck.is_set():
                    self._strike(source, target, data)
                elif target is not self._deaf and not self._is_stalled():
                    target.sendall(data)
        if not self._is_stalled():
            with contextlib.suppress(OSError):
                target.shutdown(socket.SHUT_WR)

    def _strike(self, client: socket.socket, server: socket.socket, data: bytes) -> None:
        self._deaf = client
        if self._delivers:
            server.sendall(data)
        self.struck.set()
        if self._then == "cut":
            client.shutdown(socket.SHUT_RDWR)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._sockets:
            with contextlib.suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)
