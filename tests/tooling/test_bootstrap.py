"""How ./dev installs its environment, with stand-ins for the managers and the release page."""

import functools
import hashlib
import http.server
import os
import shutil
import subprocess
import threading

import pytest

from harness.profiles import LOOPBACK
from tools.workspace import ROOT

ASSET = "micromamba-linux-64"
UTILITIES = "bash chmod cp dirname flock grep ln mkdir mv rm sha256sum uname"

# Records how it was called, and "installs" a Python that echoes its arguments.
MANAGER = f"""#!/bin/sh
echo "${{0##*/}} $*" >> "$HOME/calls"
[ ! -e "$HOME/broken" ] || exit 1
mkdir -p "$5/bin" && ln -sf {shutil.which("echo")} "$5/bin/python"
""".encode()


class Machine:
    """A checkout, a PATH with nothing but the basics, and an empty release page."""

    def __init__(self, root, url):
        self.root, self.url = root, url
        self.checkout = root / "my checkout"
        for name in ("my checkout", "bin", "page"):
            (root / name).mkdir()
        for name in ("dev", "environment.yml"):
            shutil.copy(ROOT / name, self.checkout)
        for name in UTILITIES.split():
            (root / "bin" / name).symlink_to(shutil.which(name))
        self.downloader = root / "bin" / ("curl" if shutil.which("curl") else "wget")
        self.downloader.symlink_to(shutil.which(self.downloader.name))

    def install(self, manager):
        (self.root / "bin" / manager).write_bytes(MANAGER)
        (self.root / "bin" / manager).chmod(0o755)

    def publish(self, files):
        for name, content in files.items():
            (self.root / "page" / name).write_bytes(content)

    def dev(self, *arguments):
        variables = {
            "PATH": self.root / "bin",
            "HOME": self.root,
            "HOWDAH_MICROMAMBA_URL": self.url,
        }
        command = [self.checkout / "dev", *arguments]
        return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)

    def calls(self):
        log = self.root / "calls"
        return log.read_text().replace(str(self.checkout), ".").splitlines() if log.exists() else []


@pytest.fixture
def machine(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "page")
    with http.server.HTTPServer((LOOPBACK, 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield Machine(tmp_path, f"http://{LOOPBACK}:{server.server_port}")
        finally:
            server.shutdown()


def call(manager, verb="create"):
    return f"{manager} env {verb} --quiet --prefix ./.dev/env --file ./environment.yml"


def checksum(content):
    return hashlib.sha256(content).hexdigest().encode()


@pytest.mark.parametrize("managers", ["micromamba mamba conda", "mamba conda", "conda"])
def test_the_quickest_manager_present_installs_once(machine, managers):
    for manager in managers.split():
        machine.install(manager)
    for _ in range(2):
        assert machine.dev("build", "asan").stdout == "-P -m tools build asan\n"
    assert machine.calls() == [call(managers.split()[0])]


def test_a_new_dependency_updates_the_environment(machine):
    machine.install("conda")
    machine.dev()
    with open(machine.checkout / "environment.yml", "a") as file:
        file.write("  - something-new=1\n")
    assert machine.dev().returncode == 0
    assert machine.calls() == [call("conda"), call("conda", "update")]


def test_a_failed_installation_is_tried_again(machine):
    machine.install("mamba")
    (machine.root / "broken").touch()
    failed = machine.dev()
    assert failed.returncode == 1 and "could not install environment.yml" in failed.stderr
    os.remove(machine.root / "broken")
    assert machine.dev().returncode == 0
    assert machine.calls() == [call("mamba")] * 2


@pytest.mark.parametrize("ending", [b"", b"\n", b"  micromamba-linux-64\n"])
def test_micromamba_is_fetched_when_there_is_no_manager(machine, ending):
    machine.publish({ASSET: MANAGER, f"{ASSET}.sha256": checksum(MANAGER) + ending})
    assert machine.dev("demo").stdout == "-P -m tools demo\n"
    assert machine.calls() == [call("micromamba")]


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({ASSET: MANAGER, f"{ASSET}.sha256": checksum(b"another")}, "not the published"),
        ({ASSET: MANAGER, f"{ASSET}.sha256": b""}, "not the published"),
        ({ASSET: MANAGER}, "cannot fetch"),
        ({f"{ASSET}.sha256": checksum(MANAGER)}, "cannot fetch"),
    ],
)
def test_an_unverified_download_is_never_run(machine, files, complaint):
    machine.publish(files)
    for _ in range(2):
        result = machine.dev()
        assert result.returncode == 1 and complaint in result.stderr
    assert machine.calls() == []


def test_a_machine_that_cannot_download_is_told_what_to_install(machine):
    machine.downloader.unlink()
    result = machine.dev()
    assert result.returncode == 1 and "without curl or wget" in result.stderr
