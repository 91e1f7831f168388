"""The licences of the conda packages that a tree holds code from."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tools.workspace import PREFIX, DevError

type Record = dict[str, Any]

#: Packages of headers and static libraries, whose code is inside our binaries.
COMPILED_IN = ("cli11", "libprotobuf", "nlohmann_json")
#: It lets GCC's run-time libraries go out with a program under any licence.
_GCC_RUNTIME = "GPL-3.0-only WITH GCC-exception-3.1"
_PUBLIC_DOMAIN = "blessing"
_INTRODUCTION = """\
howdah comes with code from these conda-forge packages. The folder of each holds its licence, unless
it is in the public domain. conda-forge's recipe, which names the source and any patches, is in the
folder of each package under the GPL or LGPL. Those are shared libraries in lib/howdah, which you
may replace. The libraries are stripped, and their paths are rewritten. In the Python wheel they are
also renamed, from libNAME to hwdNAME, and so are their symbols' versions. Nothing else is changed.

"""


def _records() -> dict[str, Record]:
    records = (json.loads(file.read_bytes()) for file in (PREFIX / "conda-meta").glob("*.json"))
    return {record["name"]: record for record in records}


def _info(record: Record) -> Path:
    """What a package says of itself. conda keeps that in its cache only."""
    info = Path(record["extracted_package_dir"], "info")
    if not info.is_dir():
        raise DevError(
            f"the licence of {record['name']} was in {info}, which is gone; "
            f"remove {PREFIX}, and ./dev will fetch the packages again"
        )
    return info


def _copy_licence(record: Record, records: dict[str, Record], folder: Path) -> None:
    name, licence, info = record["name"], record["license"], _info(record)
    if licence != _GCC_RUNTIME and "GPL" in licence.replace("LGPL", ""):
        raise DevError(f"{name} is under {licence}, so it cannot be packaged; make it a module")
    texts = [PREFIX / file for file in record["files"] if file.startswith("share/licenses/")]
    if licence == _GCC_RUNTIME:  # These packages bring the exception, but not the GPL itself.
        texts.append(PREFIX / "share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION")
        texts.append(_info(records["ld_impl_linux-64"]) / "licenses/COPYING3")
    if (info / "licenses").is_dir():
        shutil.copytree(info / "licenses", folder)
    for text in texts:
        folder.mkdir(exist_ok=True)
        shutil.copyfile(text, folder / text.name)
    if not folder.exists() and licence != _PUBLIC_DOMAIN:
        raise DevError(f"the package {name} has no text of its licence, {licence}")
    if "GPL" in licence:
        shutil.copytree(info / "recipe", folder / "recipe")


def write_licences(folder: Path, libraries: Iterable[Path], compiled_in: Iterable[str]) -> None:
    """Fills `folder`, with a README that lists the packages. Refuses one under the GPL."""
    records = _records()
    owners = {file: name for name, record in records.items() for file in record["files"]}
    names = {owners[str(library.relative_to(PREFIX.resolve()))] for library in libraries}
    folder.mkdir(parents=True)
    lines = []
    for name in sorted(names.union(COMPILED_IN, compiled_in)):
        record = records[name]
        _copy_licence(record, records, folder / name)
        home = json.loads((_info(record) / "about.json").read_bytes()).get("home", "")
        lines.append(f"{name:34}{record['version']:12}{record['license']:37}{home}\n")
    (folder / "README").write_text(_INTRODUCTION + "".join(lines))
