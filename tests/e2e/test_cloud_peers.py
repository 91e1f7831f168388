"""rclone and howdah agree on Azurite and on the fake of Google Cloud Storage."""

import json
import random

import pytest

from harness.cloud_places import run_rclone

pytestmark = [
    pytest.mark.every_store,
    pytest.mark.parametrize("place", ["azure", "gcs"], indirect=True),
]

NAMES = ["a b", "a+b", "100%", "%41", "a;b", "a#b", "a?b", "a&b=c", "日本語/файл", "d/e/f", "d.txt"]
FILES = {name: name.encode() for name in NAMES} | {"empty": b""}


def rclone(place, *arguments):
    markers = ["--azureblob-directory-markers", "--gcs-directory-markers"]
    return run_rclone(place.server.rclone_environment("peer"), *markers, *arguments)


def remote(place):
    return f"peer:{place.bucket}{place.path()}"


def test_rclone_reads_what_howdah_wrote(howdah, place, local):
    files = FILES | {"large": random.Random(1).randbytes(9 << 20)}
    local.populate({f"in/{name}": data for name, data in files.items()})
    listed = howdah.ok("list", local.url("in"), "--recursive", "--only=files").lines
    howdah.ok("write", place.url("${relative}"), "--stdin", "--body-from=${path}", stdin=listed)
    howdah.ok("write", place.url("a b"), stdin="more")
    rclone(place, "copy", remote(place), local.path("out"))
    assert local.files("out") == files | {"a b": b"a bmore"}
    theirs = json.loads(rclone(place, "lsjson", "--recursive", "--no-modtime", remote(place)))
    assert {each["Path"] + "/" * each["IsDir"] for each in theirs} == set(local.tree("out"))


def test_howdah_reads_what_rclone_wrote(howdah, place, local):
    local.populate({f"in/{name}": data for name, data in (FILES | {"bare/": b""}).items()})
    rclone(place, "copy", "--create-empty-src-dirs", local.path("in"), remote(place))
    listed = howdah.ok("list", place.url(), "--recursive").lines
    ours = [line["relative"] + "/" * (line["type"] == "directory") for line in listed]
    assert sorted(ours) == local.tree("in")
    files = [line for line in listed if line["type"] == "file"]
    howdah.ok("write", local.url("out/${relative}"), "--stdin", "--body-from=${path}", stdin=files)
    assert local.files("out") == FILES
    howdah.ok("delete", place.url(), "--recursive")
    assert place.keys("") == []
