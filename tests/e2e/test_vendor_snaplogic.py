"""What users of SnapLogic's HDFS Delete rely on."""

import pytest

from harness.command import Howdah
from harness.places import HdfsPlace, Place
from harness.profiles import PROXY_USER, USER


@pytest.mark.parametrize(
    ("patterns", "deleted", "kept"),
    [
        ("*.csv", "a.csv", "a.txt d/b.csv"),
        ("**.csv", "a.csv d/e/b.csv", "a.txt"),
        ("*.*", "a.b .c", "plain"),
        ("*", ".login a", "d/a"),
        ("?", "a", "ab"),
        ("foo.?", "foo.c", "foo. foo.cc"),
        ("\\\\|\\{", "\\ {", "a"),
        ("[abc]", "a b c", "d"),
        ("[a-z]", "a z", "A"),
        ("[abce-g]", "a c e g", "d h"),
        ("[!a-c]", "d", "a b c"),
        ("[*?\\]", "* ? \\", "a"),
        ("[-a]", "- a", "b"),
        ("[!-a]", "b", "- a"),
        ("*.{csv, json}", "a.csv a.json", "a.xml"),
        ("*[!{.pdf,.tmp}]", "a.txt a.zip a.pdf.gz", "a.pdf b.PDF c.tmp d.TMP"),
        ("*|!*.log", "a.txt", "a.log"),
    ],
)
@pytest.mark.needs("any-names")
def test_file_filter(howdah: Howdah, place: Place, patterns: str, deleted: str, kept: str) -> None:
    place.touch(deleted.split() + kept.split())
    howdah.ok("delete", place.url(), *(f"--glob={each}" for each in patterns.split("|")))
    assert sorted(place.files()) == sorted(kept.split())


@pytest.mark.needs("directories")
def test_a_whole_path_pattern_takes_all_below(howdah: Howdah, place: Place) -> None:
    place.touch(["home/a", "home/d/b", "other"])
    howdah.ok("delete", place.url(), "--glob", place.path("home/**"), "--recursive")
    assert place.tree() == ["home/", "other"]


@pytest.mark.needs("directories")
def test_the_file_comes_from_the_document(howdah: Howdah, place: Place) -> None:
    names = ["sample.csv", "tmp/another.csv", "a b#&+=@%20[1]{2}.json", "$x;*.json"]
    place.touch([*names, "$x;kept.json"])
    documents = [{"filename": name} for name in names]
    result = howdah.ok("delete", place.url("${filename}"), "--stdin", stdin=documents)
    assert result.column("path") == [place.url(name) for name in names]
    assert place.tree() == ["$x;kept.json", "tmp/"]


def test_delete_directory(howdah: Howdah, place: Place) -> None:
    place.touch(["input/a", "input/d/b"])
    howdah.ok("delete", place.url("input/"), "--contents", "--retries=12", "--retry-interval=30s")
    assert place.tree() == ["input/"]


def test_user_impersonation(howdah: Howdah, hdfs: HdfsPlace) -> None:
    url = hdfs.write("a")
    howdah("delete", url, "--user", PROXY_USER, status=1)
    assert hdfs.exists("a")
    result = howdah.ok("delete", url, "--user", PROXY_USER, "--proxy-user", USER)
    assert result.column("trash") == [hdfs.cluster.url + hdfs.trash("a")]
