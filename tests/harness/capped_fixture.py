"""The fixture that runs the command under caps on its memory and CPU time."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import pytest

from harness import capped as launcher
from harness.command import Argument, Howdah, Result
from harness.site_files import write_settings

MAX_MEMORY = 256_000_000


@pytest.fixture
def capped(
    howdah: Howdah, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Callable[..., Result]]:
    """As `howdah`, but the run must have stayed within MAX_MEMORY. `before` and `after` are for
    the shell, which can then feed or drain what is too much for a test to hold."""
    home = tmp_path_factory.mktemp("capped")
    peak, script = home / "peak", home / "howdah"
    command = shlex.join(map(str, [sys.executable, "-IS", launcher.__file__, peak, howdah.binary]))

    def run(*arguments: Argument, before: str = "", after: str = "", **options: Any) -> Result:
        script.write_text(f'#!/bin/sh\n{before} {command} "$@" {after}\n')
        script.chmod(0o755)
        result = runner(*arguments, **options)
        assert int(peak.read_text()) < MAX_MEMORY, result.stderr[:1000]
        return result

    with closing(Howdah(script, home, howdah.cwd)) as runner:
        write_settings(home / "conf", {"fs.defaultFS": "file:///"})
        runner.environment["HADOOP_CONF_DIR"] = str(home / "conf")
        yield run
