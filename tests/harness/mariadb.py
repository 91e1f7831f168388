"""A real MariaDB on a loopback port, with its own ODBC driver."""

import getpass
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness.debian import LIBRARIES, unpacked
from harness.profiles import LOOPBACK
from harness.site_files import free_ports
from harness.waiting import wait_until
from tools.workspace import DevError

_PACKAGES = ["mariadb-server-core", "mariadb-client-core", "odbc-mariadb"]
_LIBRARIES = ("libmariadb", "libaio", "liburing", "libnuma", "libpmem", "libndctl", "libdaxctl")


class MariaDb:
    """It is as lax as it can be set: it cuts values to fit, and results to 1,000 rows."""

    def __init__(self) -> None:
        root = unpacked("mariadb", _PACKAGES, lambda name: name.startswith(_LIBRARIES))
        #: For whatever loads the driver.
        self.environment = {"LD_LIBRARY_PATH": str(root / LIBRARIES)}
        self._directory = Path(tempfile.mkdtemp(prefix="howdah-mariadb-"))
        port = next(free_ports())
        driver = root / LIBRARIES / "odbc/libmaodbc.so"
        self.url = f"odbc:Driver={driver};Server={LOOPBACK};Port={port};UID=root;Database=shop"
        options = {
            "basedir": root / "usr",
            "datadir": self._directory,
            "socket": self._directory / "socket",
            "log-error": self._directory / "log",
            "user": getpass.getuser(),
            "bind-address": LOOPBACK,
            "port": port,
            "innodb-log-file-size": "8M",
            "sql-mode": "",
        }
        server = [str(root / "usr/sbin/mariadbd"), "--no-defaults", "--skip-grant-tables"]
        server += [f"--{key}={value}" for key, value in options.items()]
        self._server = subprocess.Popen(server, env=self.environment)
        self._client = [str(root / "usr/bin/mariadb"), "--no-defaults", "--skip-column-names"]
        self._client += [f"--host={LOOPBACK}", f"--port={port}", "--default-character-set=utf8mb4"]
        start = "CREATE DATABASE shop; SET GLOBAL sql_select_limit = 1000"
        wait_until(lambda: self._run(start).returncode == 0, f"MariaDB; see {self._directory}/log")

    def _run(self, script: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self._client, input=script, capture_output=True, text=True, env=self.environment
        )

    def run(self, script: str) -> list[str]:
        """The lines of its results, with '|' between values."""
        done = self._run(f"USE shop; {script}")
        if done.returncode != 0:
            raise DevError(done.stderr)
        return done.stdout.replace("\t", "|").splitlines()

    def close(self) -> None:
        self._server.kill()
        self._server.wait()
        shutil.rmtree(self._directory)
