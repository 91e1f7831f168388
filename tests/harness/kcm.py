"""A KCM daemon, which keeps ticket caches as RHEL's sssd-kcm does. This one is Heimdal's."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.waiting import wait_until
from tools.workspace import HOME, locked

# The daemon's socket is always below /run, so it gets a /run of its own.
_WITH_OWN_RUN = 'mount --bind "$1" /run && exec "$2" --config-file=/dev/null'


def _unpacked() -> Path:
    """conda-forge has no such daemon, so this takes Debian's packages, and installs nothing."""
    root = HOME / "kcm"
    with locked("kcm"), tempfile.TemporaryDirectory(dir=HOME) as work:
        if not root.exists():
            query = ["apt-cache", "depends", "--recurse", "--important", "heimdal-kcm"]
            needed = subprocess.check_output(query, text=True).splitlines()
            libraries = [name for name in needed if name.startswith("lib") and "heimdal" in name]
            fetch = ["apt-get", "-qq", "download", "heimdal-kcm", *libraries]
            subprocess.run(fetch, cwd=work, check=True)
            for package in Path(work).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", package, f"{work}/root"], check=True)
            Path(work, "root").rename(root)
    return root


@contextmanager
def kcm_daemon(directory: Path) -> Iterator[Path]:
    """Gives a file for KRB5_CONFIG that makes "KCM:" mean this daemon."""
    root = _unpacked()
    socket = directory / ".heim_org.h5l.kcm-socket"
    config = directory / "kcm.conf"
    config.write_text(f"[libdefaults]\n  kcm_socket = {socket}\n")
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _WITH_OWN_RUN, "kcm"]
    environment = {"PATH": "/usr/bin:/bin", "LD_LIBRARY_PATH": f"{root}/usr/lib/x86_64-linux-gnu"}
    with subprocess.Popen([*command, directory, root / "usr/sbin/kcm"], env=environment) as daemon:
        try:
            wait_until(socket.exists, "the KCM daemon to listen", timeout=10)
            yield config
        finally:
            daemon.kill()
