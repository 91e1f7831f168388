"""A real MIT KDC on loopback, with one realm."""

import subprocess
from pathlib import Path

from harness import profiles
from harness.daemon import Daemon
from harness.profiles import LOOPBACK
from tools.workspace import PREFIX, DevError, tool

#: Each has a keytab, a password and a cache with a long-lived ticket.
USERS = (
    profiles.SUPERUSER,
    profiles.USER,
    profiles.COLLEAGUE,
    profiles.STRANGER,
    profiles.PROXY_USER,
)
#: What _HOST stands for: the name of LOOPBACK.
HOST = "localhost"
#: All of them are in one keytab, `Kdc.service_keytab`.
SERVICES = (f"nn/{HOST}", f"dn/{HOST}", f"HTTP/{HOST}", f"HTTP/{LOOPBACK}")

_LONG = 30 * 86400

_CLIENT_CONFIG = """\
[libdefaults]
  default_realm = {realm}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_uri_lookup = false
  dns_canonicalize_hostname = false
  rdns = false
  qualify_shortname = ""
  udp_preference_limit = 1
[realms]
  {realm} = {{
    kdc = {address}
  }}
"""

_SERVER_CONFIG = """\
[kdcdefaults]
  kdc_listen = {address}
  kdc_tcp_listen = {address}
[realms]
  {realm} = {{
    database_name = {directory}/principals
    key_stash_file = {directory}/stash
    max_life = {long}s
    max_renewable_life = {long}s
    supported_enctypes = aes256-cts-hmac-sha1-96:normal aes128-cts-hmac-sha1-96:normal
    default_principal_flags = +preauth
  }}
[logging]
  kdc = STDERR
"""

# Runs its arguments, and ends them when standard input ends.
_TETHER = 'exec 3<&0; (cat <&3; kill -KILL $$) >/dev/null 2>&1 & exec "$@"'


class Kdc:
    """Names are given without the realm: `etl`, or `etl/edge.example.com`."""

    def __init__(self, realm: str, daemon: Daemon) -> None:
        self.realm = realm
        self.daemon = daemon
        self.directory = daemon.directory
        #: For KRB5_CONFIG.
        self.config = self.directory / "krb5.conf"
        self.service_keytab = self.keytab("services")

    def create(self) -> None:
        """Makes the realm, with USERS and SERVICES."""
        self.directory.mkdir(parents=True, exist_ok=True)
        address = f"{LOOPBACK}:{self.daemon.port}"
        values = {"realm": self.realm, "address": address, "directory": self.directory}
        self.config.write_text(_CLIENT_CONFIG.format(**values))
        (self.directory / "kdc.conf").write_text(_SERVER_CONFIG.format(**values, long=_LONG))
        self._run(PREFIX / "sbin" / "kdb5_util", "create", "-s", "-P", self.password("K/M"))
        for name in USERS:
            self.add_principal(name)
        for name in SERVICES:
            self.add_principal(name, keytab=self.service_keytab)

    def spawn(self, detached: bool) -> None:
        """Starts serving, and gives each of USERS a fresh ticket."""
        tether = [] if detached else ["/bin/sh", "-c", _TETHER, "tether"]
        command = [*tether, str(PREFIX / "sbin" / "krb5kdc"), "-n"]
        self.daemon.spawn(command, self._environment(), detached)
        self.daemon.wait_until_listening()
        for name in USERS:
            self.kinit(name, self.cache(name))

    def principal(self, name: str) -> str:
        return f"{name}@{self.realm}"

    def password(self, name: str) -> str:
        return f"{name}-pass-7f3a"

    def keytab(self, name: str) -> Path:
        return self.directory / f"{name.replace('/', '_')}.keytab"

    def cache(self, name: str) -> str:
        """For KRB5CCNAME: the ticket of one of USERS. All tests share it, so leave it as it is."""
        return f"FILE:{self.directory / name}.ccache"

    def add_principal(
        self, name: str, *, max_life: int = _LONG, keytab: Path | None = None
    ) -> Path:
        """Gives its keytab. None of its tickets lasts longer than `max_life` seconds."""
        keytab = keytab or self.keytab(name)
        self.admin("addprinc", "-pw", self.password(name), "-maxlife", f"{max_life}s", name)
        self.admin("ktadd", "-norandkey", "-k", str(keytab), name)
        return keytab

    def kinit(self, name: str, cache: str, *, life: int = _LONG, renewable: int = 0) -> str:
        """Puts a ticket into `cache`, a name of any type, and gives that name. In seconds."""
        options = ["-l", f"{life}s", *(["-r", f"{renewable}s"] if renewable else [])]
        self.run("kinit", *options, "-k", "-t", str(self.keytab(name)), name, cache=cache)
        return cache

    def run(self, program: str, *arguments: str, cache: str) -> str:
        """Runs one of MIT's client programs, such as klist or kvno, and gives its output."""
        return self._run(tool(program), *arguments, KRB5CCNAME=cache)

    def admin(self, *arguments: str) -> str:
        """Runs one kadmin command, such as `admin("cpw", "-randkey", name)`."""
        return self._run(PREFIX / "sbin" / "kadmin.local", "-p", "admin", *arguments)

    def jvm_flags(self) -> list[str]:
        return [f"-Djava.security.krb5.conf={self.config}", f"-Dhowdah.keytabs={self.directory}"]

    def _environment(self) -> dict[str, str]:
        return {
            "PATH": "/usr/bin:/bin",
            "KRB5_CONFIG": str(self.config),
            "KRB5_KDC_PROFILE": str(self.directory / "kdc.conf"),
        }

    def _run(self, program: Path | str, *arguments: str, **variables: str) -> str:
        environment = self._environment() | variables
        run = subprocess.run([program, *arguments], env=environment, capture_output=True, text=True)
        if run.returncode != 0:
            raise DevError(f"{Path(program).name} ended with {run.returncode}: {run.stderr}")
        return run.stdout
