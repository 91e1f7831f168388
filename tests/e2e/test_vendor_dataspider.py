"""What users of DataSpider's Get File/Directory List rely on."""

import json
import urllib.parse
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.command import Howdah
from harness.places import HdfsPlace, Place
from harness.profiles import USER


def elements(howdah: Howdah, url: str, *options: str) -> list[dict[str, str]]:
    result = howdah.ok("list", url, "--format", "xml", *options, env={"TZ": "JST-9"})
    assert result.text.startswith('<?xml version="1.0" encoding="UTF-8"?>\n')
    root = ElementTree.fromstring(result.stdout)
    assert root.tag == "hdfs"
    assert all(child.tag == "file" for child in root)
    return [child.attrib for child in root]


def test_document(howdah: Howdah, hdfs: HdfsPlace) -> None:
    name = "売上 100%.csv"
    hdfs.write(name, "abc")
    hdfs.set_mtime(name, 1192508122.738)
    [file] = elements(howdah, hdfs.url())
    assert list(file) == ["name", "url", "owner", "size", "isDirectory", "updated"]
    url = urllib.parse.urlsplit(file.pop("url"))
    assert (url.scheme, url.path) == ("http", "/webhdfs/v1" + urllib.parse.quote(hdfs.path(name)))
    assert list(file.values()) == [name, USER, "3", "false", "2007-10-16T13:15:22.738+0900"]
    [file] = elements(howdah, hdfs.url(name), "--date-format", "%Y/%m/%d %H")
    assert file["updated"] == "2007/10/16 13"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", {"d": "true", "f": "false"}),
        ("--only files", {"f": "false"}),
        ("--only dirs", {"d": "true"}),
        ("--glob none", {}),
    ],
)
def test_get_option(howdah: Howdah, place: Place, options: str, expected: dict[str, str]) -> None:
    place.touch(["d/below", "f"])
    found = elements(howdah, place.url(), *options.split())
    assert {each["name"]: each["isDirectory"] for each in found} == expected


def test_component_variables(howdah: Howdah, hdfs: HdfsPlace, tmp_path: Path) -> None:
    hdfs.touch(["a", "b"])
    file = tmp_path / "report"
    howdah.ok("list", hdfs.url(), "--format", "xml", "--report", file)
    report = json.loads(file.read_text())
    assert (report["path"], report["count"], report["error"]) == (hdfs.url(), 2, None)
    howdah("list", hdfs.url("missing"), "--report", file, status=3)
    error = json.loads(file.read_text())["error"]
    assert set(error) == {"category", "code", "level", "type", "message", "trace"}
    assert error["code"] == "not-found"


def test_the_path_is_required(howdah: Howdah) -> None:
    assert "PATH is missing" in howdah("list", status=2).stderr
