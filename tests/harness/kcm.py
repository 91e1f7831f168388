"""A KCM daemon, which keeps ticket caches as RHEL's sssd-kcm does. This one is Heimdal's."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.debian import LIBRARIES, unpacked
from harness.waiting import wait_until

# The daemon's socket is always below /run, so it gets a /run of its own.
_WITH_OWN_RUN = 'mount --bind "$1" /run && exec "$2" --config-file=/dev/null'


@contextmanager
def kcm_daemon(directory: Path) -> Iterator[Path]:
    """Gives a file for KRB5_CONFIG that makes "KCM:" mean this daemon."""
    root = unpacked("kcm", ["heimdal-kcm"], lambda name: "heimdal" in name)
    socket = directory / ".heim_org.h5l.kcm-socket"
    config = directory / "kcm.conf"
    config.write_text(f"[libdefaults]\n  kcm_socket = {socket}\n")
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _WITH_OWN_RUN, "kcm"]
    environment = {"PATH": "/usr/bin:/bin", "LD_LIBRARY_PATH": str(root / LIBRARIES)}
    with subprocess.Popen([*command, directory, root / "usr/sbin/kcm"], env=environment) as daemon:
        try:
            wait_until(socket.exists, "the KCM daemon to listen", timeout=10)
            yield config
        finally:
            daemon.kill()
