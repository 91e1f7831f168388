"""Azurite, Microsoft's emulator of Azure Blob Storage, on a loopback port."""

import base64
import hmac
import os
import ssl
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from harness.daemon import Daemon
from harness.profiles import LOOPBACK
from harness.site_files import free_ports
from tools.install import install_once, run_installer
from tools.workspace import HOME, PREFIX, tool

VERSION = "3.37.0"
#: Azurite's own dependencies are taken as they were on this day.
_AS_OF = "2027-01-01"
ACCOUNT = "howdah"
KEY = base64.b64encode(b"the key of an account that exists only in tests").decode()
API_VERSION = "2021-08-06"
# Ends the server when the process that started it does.
_WATCH_PARENT = "data:text/javascript,process.stdin.on('end',()=>process.exit()).resume()"


def _installed() -> Path:
    def install(prefix: Path) -> None:
        options = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
        options += [f"--prefix={prefix}", f"--before={_AS_OF}", "--loglevel=error"]
        path = f"{PREFIX / 'bin'}:{os.environ['PATH']}"
        run_installer([tool("npm"), "install", *options, f"azurite@{VERSION}"], {"PATH": path})

    prefix = install_once(HOME / "servers" / f"azurite-{VERSION}", install)
    return prefix / "node_modules" / ".bin" / "azurite-blob"


def account_sas(permissions: str = "rwdlac", expiry: str = "2100-01-01T00:00:00Z") -> str:
    """A shared access signature for the whole account, as a query string."""
    signed = [ACCOUNT, permissions, "b", "sco", "", expiry, "", "", API_VERSION, "", ""]
    signature = hmac.digest(base64.b64decode(KEY), "\n".join(signed).encode(), "sha256")
    fields = {"sv": API_VERSION, "ss": "b", "srt": "sco", "sp": permissions, "se": expiry}
    return urllib.parse.urlencode(fields | {"sig": base64.b64encode(signature).decode()})


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]  #: Names are in lower case.
    body: bytes


class Azurite:
    """One account, kept in memory. With a certificate it serves HTTPS, and also takes tokens."""

    def __init__(self, directory: Path, certificate: Path | None = None) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        port = next(free_ports())
        self.endpoint = f"{'https' if certificate else 'http'}://{LOOPBACK}:{port}/{ACCOUNT}"
        self.connection_string = (
            f"AccountName={ACCOUNT};AccountKey={KEY};BlobEndpoint={self.endpoint}"
        )
        options = [f"--blobHost={LOOPBACK}", f"--blobPort={port}", "--inMemoryPersistence"]
        options += ["--silent", "--skipApiVersionCheck", "--disableTelemetry"]
        handlers: list[urllib.request.BaseHandler] = [urllib.request.ProxyHandler({})]
        if certificate:
            options += [f"--cert={certificate}", f"--key={certificate}", "--oauth=basic"]
            trust = ssl.create_default_context(cafile=certificate)
            handlers.append(urllib.request.HTTPSHandler(context=trust))
        self._opener = urllib.request.build_opener(*handlers)
        self.daemon = Daemon(directory, port)
        command = [tool("node"), f"--import={_WATCH_PARENT}", str(_installed()), *options]
        self.daemon.spawn(command, {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{KEY}"}, detached=False)
        self.daemon.wait_until_listening()

    def close(self) -> None:
        self.daemon.kill()

    def rclone_environment(self, remote: str) -> dict[str, str]:
        """Variables that make `remote:CONTAINER/PATH` lead here."""
        settings = {"TYPE": "azureblob", "ACCOUNT": ACCOUNT, "KEY": KEY, "ENDPOINT": self.endpoint}
        return {f"RCLONE_CONFIG_{remote.upper()}_{name}": each for name, each in settings.items()}

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> Reply:
        """`path` is CONTAINER or CONTAINER/NAME. Any status but success or 404 raises."""
        parameters = urllib.parse.urlencode(query or {}, quote_via=urllib.parse.quote)
        url = f"{self.endpoint}/{urllib.parse.quote(path)}?{account_sas()}&{parameters}"
        sent = {"x-ms-version": API_VERSION, "Content-Type": "application/octet-stream"}
        request = urllib.request.Request(url, body, {**sent, **(headers or {})}, method=method)
        try:
            with self._opener.open(request, timeout=60) as reply:
                received = {name.lower(): value for name, value in reply.headers.items()}
                return Reply(reply.status, received, reply.read())
        except urllib.error.HTTPError as error:
            with error:
                if error.code != 404:
                    raise
            return Reply(404, {}, b"")

    def create_container(self, name: str) -> None:
        self.request("PUT", name, {"restype": "container"}, body=b"")

    def put(self, path: str, data: bytes, headers: Mapping[str, str] | None = None) -> None:
        sent = {"x-ms-blob-type": "BlockBlob", **(headers or {})}
        assert self.request("PUT", path, headers=sent, body=data).status == 201

    def blobs(self, container: str, prefix: str = "") -> Iterator[tuple[str, bool]]:
        """Each blob's name, and whether it is one of WASB's folder markers."""
        query = {"restype": "container", "comp": "list", "prefix": prefix, "include": "metadata"}
        while True:
            page = ElementTree.fromstring(self.request("GET", container, query).body)
            for blob in page.iterfind("Blobs/Blob"):
                metadata = {each.tag.lower(): each.text for each in blob.iterfind("Metadata/*")}
                yield blob.findtext("Name", ""), metadata.get("hdi_isfolder") == "true"
            if not (marker := page.findtext("NextMarker")):
                return
            query["marker"] = marker
