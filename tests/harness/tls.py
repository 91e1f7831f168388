"""Certificates for servers on loopback."""

import subprocess
from pathlib import Path

from harness.profiles import LOOPBACK, Settings
from tools.workspace import tool

_PASSWORD = "only-for-tests"


def make_certificate(directory: Path, address: str = LOOPBACK) -> Path:
    """A PEM file with a self-signed certificate for `address`, and its key."""
    file = directory / f"{address}.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", str(file)]
    name = ["-subj", "/CN=howdah", "-addext", f"subjectAltName=IP:{address}"]
    command = [tool("openssl"), "req", "-x509", *key, *name, "-out", str(file)]
    subprocess.run(command, check=True, capture_output=True)
    return file


def certificate_in(directory: Path) -> Path:
    """The one that `server_settings` has put there."""
    return directory / f"{LOOPBACK}.pem"


def server_settings(directory: Path) -> Settings:
    """The content of ssl-server.xml, for a key store in `directory` that is made on first use."""
    store = directory / "keys.p12"
    if not store.exists():
        options = ["-in", str(make_certificate(directory)), "-passout", f"pass:{_PASSWORD}"]
        subprocess.run([tool("openssl"), "pkcs12", "-export", *options, "-out", store], check=True)
    return {
        "ssl.server.keystore.type": "pkcs12",
        "ssl.server.keystore.location": str(store),
        "ssl.server.keystore.password": _PASSWORD,
        "ssl.server.keystore.keypassword": _PASSWORD,
    }
