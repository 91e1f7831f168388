"""Configures and builds a CMake preset with the environment's toolchain."""

import os
import subprocess
from collections.abc import Mapping, Sequence

from tools.workspace import HOME, PREFIX, ROOT, build_directory, tool

# An activated conda environment sets these to flags that would override the preset's.
_FOREIGN_FLAGS = ("CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS")


def toolchain_environment() -> dict[str, str]:
    inherited = {key: value for key, value in os.environ.items() if key not in _FOREIGN_FLAGS}
    return inherited | {
        "PATH": f"{PREFIX / 'bin'}:{os.environ.get('PATH', os.defpath)}",
        "CC": "x86_64-conda-linux-gnu-gcc",
        "CXX": "x86_64-conda-linux-gnu-g++",
        "CMAKE_PREFIX_PATH": str(PREFIX),
        "CMAKE_C_COMPILER_LAUNCHER": "ccache",
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        "CCACHE_DIR": str(HOME / "ccache"),
        # Relative paths in the cache's keys let checkouts share their objects.
        "CCACHE_BASEDIR": str(ROOT),
        "CCACHE_NOHASHDIR": "1",
    }


def processors() -> int:
    return len(os.sched_getaffinity(0))


def build(
    preset: str = "release", targets: Sequence[str] = (), settings: Mapping[str, str] | None = None
) -> None:
    """Builds `targets`, or everything. `settings` are CMake's variables, which it then keeps."""
    environment = toolchain_environment()
    directory = build_directory(preset)
    if settings or not (directory / "build.ninja").exists():
        configure = [tool("cmake"), "--preset", preset, "--log-level=WARNING"]
        configure += (f"-D{name}={value}" for name, value in (settings or {}).items())
        subprocess.run(configure, cwd=ROOT, env=environment, check=True)
    ninja = [tool("ninja"), f"-j{processors()}", *targets]
    subprocess.run(ninja, cwd=directory, env=environment, check=True)
