"""Moving files between a place and the local disk with howdah, as users do."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from harness.command import Argument, Howdah, Result
from harness.places import LocalPlace, Place


def copy_files(
    howdah: Howdah, source: Place, target: Place, names: Iterable[str], *options: Argument
) -> Result:
    messages = [{"path": source.url(name), "relative": name} for name in names]
    copying = ("--stdin", "--body-from", "${path}", "--mode", "create")
    return howdah("write", target.url("${relative}"), *copying, *options, stdin=messages)


def upload(howdah: Howdah, place: Place, files: Mapping[str, bytes], *options: Argument) -> None:
    source = LocalPlace(Path(tempfile.mkdtemp(dir=howdah.cwd)))
    source.populate(files)
    result = copy_files(howdah, source, place, files, *options)
    assert result.status == 0, result.stderr


def download(
    howdah: Howdah, place: Place, names: Iterable[str], *options: Argument
) -> dict[str, bytes]:
    target = LocalPlace(Path(tempfile.mkdtemp(dir=howdah.cwd)))
    result = copy_files(howdah, place, target, names, *options)
    assert result.status == 0, result.stderr
    return target.files()
