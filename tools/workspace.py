"""Where the checkout, the installed environment and the caches are."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
#: The environment and the caches. Several checkouts may share it.
HOME = Path(os.environ.get("HOWDAH_DEV_HOME", ROOT / ".dev"))
PREFIX = HOME / "env"
#: Clusters started by `./dev cluster up`. Never shared, so no checkout stops another's.
CLUSTERS = ROOT / ".dev" / "clusters"
PRESETS = ("release", "asan", "tsan")
#: The folder from which the release build's Python package is imported.
PYTHON_PACKAGE = ROOT / "build" / "release" / "python"


class DevError(Exception):
    """A failure whose message says all there is to say."""


def tool(name: str) -> str:
    """The path of a program from environment.yml."""
    return str(PREFIX / "bin" / name)


def build_directory(preset: str) -> Path:
    return ROOT / "build" / preset


def built_program(name: str, preset: str = "release") -> Path:
    path = build_directory(preset) / "bin" / name
    if not path.exists():
        raise DevError(f"{path} is missing; run ./dev build {preset}")
    return path


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keeps other processes that share HOME out of the section with this name."""
    HOME.mkdir(parents=True, exist_ok=True)
    with open(HOME / f"{name}.lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def exit_with(main: Callable[[], int], program: str) -> None:
    """Ends the process with the status of `main`, and with no traceback for a known failure."""
    try:
        sys.exit(main())
    except DevError as error:
        sys.exit(f"{program}: {error}")
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # The program has said why.
    except KeyboardInterrupt:
        sys.exit(130)
