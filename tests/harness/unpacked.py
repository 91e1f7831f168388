"""The tarball, unpacked as a user would, and the fixtures that run what is in it."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.sandbox import HIDDEN, make_old_root, sandboxed
from tools.package.libraries import GLIBC
from tools.package.tarball import write_tarball
from tools.workspace import tool

_CALL = re.compile(r'^\d+ +(\w+)\([^"\n]*"([^"\n]*)"(.*)$', re.MULTILINE)
_SYSTEM_LIBRARY = re.compile(r"/(?:usr|lib).*/(lib[^/]*\.so[.\d]*)")
#: glibc's name services, and what the AWS SDK uses if it is there.
_OPTIONAL = re.compile(r"libnss_|libnuma\.")


class Machine:
    """A sandbox that notes each path that its programs ask for."""

    def __init__(self, directory: Path, root: Path | None) -> None:
        self.root = root
        #: See `sandboxed`. It applies to later calls of `launcher`.
        self.binds: dict[Path, str] = {}
        self._directory = directory
        self._programs: set[str] = set()

    def launcher(self, program: Path) -> Path:
        """A script that runs `program` here."""
        self._programs.add(str(program))
        trace = [tool("strace"), "-f", "-qq", "--seccomp-bpf", "-etrace=%file"]
        log = shlex.quote(str(self._directory / "trace"))
        command = shlex.join([*sandboxed(self.root, self.binds), str(program)])
        script = self._directory / program.name
        script.write_text(f'#!/bin/sh\nexec {shlex.join(trace)} -o {log}.$$ {command} "$@"\n')
        script.chmod(0o755)
        return script

    def paths(self, *, found: bool = False) -> set[str]:
        """What the programs asked for; with `found`, only what they got."""
        paths = set()
        for log in self._directory.glob("trace.*"):
            has_started = False
            for call, path, rest in _CALL.findall(log.read_text()):
                has_started |= call == "execve" and path in self._programs
                if has_started and not (found and re.search("= -1|<unfinished", rest)):
                    paths.add(path)
        return paths

    def check_independence(self) -> None:
        """No run so far looked for the build, or needed a library of the machine's but glibc."""
        assert not [path for path in self.paths() if path.startswith(tuple(map(str, HIDDEN)))]
        names = {each[1] for each in map(_SYSTEM_LIBRARY.fullmatch, self.paths(found=True)) if each}
        foreign = [name for name in names if not (GLIBC.match(name) or _OPTIONAL.match(name))]
        assert not foreign, foreign


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """The tarball's one folder, at a path with spaces."""
    directory = tmp_path_factory.mktemp("edge node")
    tarball = write_tarball(directory)
    subprocess.run(["tar", "-xf", tarball], cwd=directory, check=True)
    yield directory / tarball.name.removesuffix(".tar.gz")
    shutil.rmtree(directory)


@pytest.fixture(params=["this-system", pytest.param("glibc-2.28", marks=pytest.mark.full)])
def machine(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Machine]:
    """Runs the test on each system, and then checks that its programs were independent."""
    is_old = request.param == "glibc-2.28"
    root = make_old_root(tmp_path_factory.mktemp("root")) if is_old else None
    chosen = Machine(tmp_path_factory.mktemp("machine"), root)
    yield chosen
    assert chosen.paths()
    chosen.check_independence()
