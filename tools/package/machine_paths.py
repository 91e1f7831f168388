"""Points a library at the machine's settings and plugins in place of the environment's.

conda builds each library for a placeholder prefix of 255 bytes, writes the real one over it when it
installs, and pads the string with NULs. That leaves room to write another path in the same way.
"""

import os
import re
from dataclasses import dataclass

from tools.workspace import PREFIX, DevError


@dataclass(frozen=True)
class Layout:
    """Where a family of distributions keeps things."""

    libraries: str
    openssl: str
    authorities: str
    odbc_drivers: str
    postgresql: str


RED_HAT = Layout(
    libraries="/usr/lib64",
    openssl="/etc/pki/tls",
    authorities="/etc/pki/tls/certs/ca-bundle.crt",
    odbc_drivers="/usr/lib64",
    postgresql="/etc",
)
DEBIAN = Layout(
    libraries="/usr/lib/x86_64-linux-gnu",
    openssl="/usr/lib/ssl",
    authorities="/etc/ssl/certs/ca-certificates.crt",
    odbc_drivers="/usr/lib/x86_64-linux-gnu/odbc",
    postgresql="/etc/postgresql-common",
)


def _replacements(name: str, layout: Layout) -> list[tuple[str, str]]:
    """In the order in which they apply."""
    return [
        (f":{PREFIX}/etc/krb5.conf", ""),  # It follows /etc/krb5.conf.
        (f"{PREFIX}/ssl/cacert.pem", layout.authorities),
        (f"{PREFIX}/ssl/cert.pem", layout.authorities),
        (f"{PREFIX}/ssl", layout.openssl),
        (f"{PREFIX}/lib", layout.odbc_drivers if name.startswith("libodbc") else layout.libraries),
        (f"{PREFIX}/etc", layout.postgresql if name.startswith("libpq.") else "/etc"),
        (f"{PREFIX}/var", "/var"),
        (str(PREFIX), "/usr"),
    ]


def for_machine(name: str, library: bytes, layout: Layout) -> bytes:
    """The library `name`, with the layout's paths wherever it had the environment's."""

    def rewrite(found: re.Match[bytes]) -> bytes:
        text = found[0].rstrip(b"\0")
        for old, new in _replacements(name, layout):
            text = text.replace(os.fsencode(old), new.encode())
        if len(text) >= len(found[0]):
            raise DevError(f"{name} has no room for the path {os.fsdecode(text)}")
        return text.ljust(len(found[0]), b"\0")

    prefix = re.escape(os.fsencode(PREFIX))
    if os.fsencode(PREFIX) not in library:
        return library
    return re.sub(b":?" + prefix + rb"[^\0]*\0+", rewrite, library)
