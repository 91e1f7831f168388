"""Runs a command as on a machine where howdah was never built, in a private mount namespace."""

import shlex
import shutil
from pathlib import Path

from tools.workspace import PREFIX, ROOT

#: Empty in the sandbox. The rest of the checkout may hold a running cluster's configuration.
HIDDEN = (PREFIX, ROOT / "build", ROOT / "cmake", ROOT / "include", ROOT / "src")
_SYSTEM = ("bin", "lib", "sbin", "usr")


def make_old_root(directory: Path) -> Path:
    """A system with RHEL 8's glibc 2.28, from the toolchain, and no other library or program."""
    for part in ("lib64", "usr/lib64/gconv"):
        shutil.copytree(PREFIX / "x86_64-conda-linux-gnu/sysroot" / part, directory / part)
    return directory


def sandboxed(root: Path | None = None, binds: dict[Path, str] | None = None) -> list[str]:
    """What to put before a command.

    With a `root`, the command has that one's libraries and programs, and the machine's other files.
    `binds` lays files or folders over paths of the machine.
    """
    steps = [["mount", "-t", "tmpfs", "hidden", str(folder)] for folder in HIDDEN]
    steps += [["mount", "--bind", str(source), path] for source, path in (binds or {}).items()]
    start = 'exec "$@"'
    if root:
        for folder in Path("/").iterdir():
            if folder.is_dir() and not folder.name.startswith(_SYSTEM):
                (root / folder.name).mkdir(exist_ok=True)
                steps.append(["mount", "--rbind", str(folder), str(root / folder.name)])
        start = f'exec unshare --root={shlex.quote(str(root))} --wd="$PWD" "$@"'
    script = " && ".join([*map(shlex.join, steps), start])
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sandbox"]
