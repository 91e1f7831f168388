"""The wheel: the Python package, with the tree inside it."""

import base64
import csv
import hashlib
import io
import shutil
import subprocess
import tempfile
import tomllib
import zipfile
from pathlib import Path

from tools.build import build
from tools.install import conda_create, install_once
from tools.package.libraries import OLDEST_GLIBC
from tools.package.private_names import make_private
from tools.package.tree import assemble
from tools.workspace import HOME, PYTHON_PACKAGE, ROOT

_PLATFORM = "manylinux_{}_{}_x86_64".format(*OLDEST_GLIBC)
#: It holds one extension for 3.11, and one for the stable ABI of 3.12 and later.
_TAG = f"cp311-abi3-{_PLATFORM}"


def build_extensions() -> None:
    oldest = install_once(
        HOME / "python" / "headers-3.11", lambda at: conda_create(at, "--no-deps", "python=3.11")
    )
    settings = {"HOWDAH_PYTHON_311_HEADERS": str(oldest / "include/python3.11")}
    build(targets=["howdah_python", "howdah_python_311"], settings=settings)


def _fill(package: Path) -> None:
    shutil.copytree(ROOT / "python/howdah", package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(PYTHON_PACKAGE / "howdah/_native", package / "_native")
    assemble(package, guests=list((package / "_native").iterdir()), compiled_in=["nanobind"])
    make_private(package)


def _describe(info: Path, version: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    metadata = [
        "Metadata-Version: 2.1",
        f"Name: {project['name']}",
        f"Version: {version}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {each}" for each in project["dependencies"]),
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / "README.md").read_text(),
    ]
    wheel = ["Wheel-Version: 1.0", "Generator: howdah", "Root-Is-Purelib: false", f"Tag: {_TAG}"]
    groups = {"console_scripts": project["scripts"], **project["entry-points"]}
    points = []
    for group, entries in groups.items():
        points += [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
    info.mkdir()
    for name, lines in {"METADATA": metadata, "WHEEL": wheel, "entry_points.txt": points}.items():
        (info / name).write_text("\n".join(lines) + "\n")


def _pack(root: Path, record: str, wheel: Path) -> None:
    listing = io.StringIO()
    rows = csv.writer(listing, lineterminator="\n")
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(name: str, content: bytes, executable: bool = False) -> None:
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if executable else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=3)

        for file in sorted(filter(Path.is_file, root.rglob("*"))):
            name, content = str(file.relative_to(root)), file.read_bytes()
            add(name, content, executable=bool(file.stat().st_mode & 0o100))
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            rows.writerow([name, f"sha256={digest.decode()}", len(content)])
        rows.writerow([record, "", ""])
        add(record, listing.getvalue().encode())


def write_wheel(folder: Path) -> Path:
    """Packs what `build_extensions` built into `folder`. The file appears whole or not at all."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        root, partial = Path(scratch, "root"), Path(scratch, "partial")
        _fill(root / "howdah")
        printed = subprocess.check_output([root / "howdah/bin/howdah", "--version"], env={})
        version = printed.split()[1].decode()
        _describe(root / f"howdah-{version}.dist-info", version)
        shutil.copy(ROOT / "python/howdah_command.py", root)
        _pack(root, f"howdah-{version}.dist-info/RECORD", partial)
        return partial.replace(folder / f"howdah-{version}-{_TAG}.whl")
