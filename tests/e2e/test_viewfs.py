"""Mount tables over local directories. test_federation.py has them over clusters."""

import pytest

from harness.site_files import write_settings

TABLE = "fs.viewfs.mounttable.t"


@pytest.fixture
def mount(howdah, local, tmp_path):
    """Configures the table `t`. In its values, @ stands for the local directory's URL."""

    def configure(entries, **others):
        settings = {f"{TABLE}.{k}": v.replace("@", local.url("")) for k, v in entries.items()}
        write_settings(tmp_path / "conf", {"fs.defaultFS": "viewfs://t", **settings, **others})
        howdah.environment |= {"HADOOP_CONF_DIR": str(tmp_path / "conf"), "HADOOP_USER_NAME": "etl"}

    return configure


def tree(howdah, path="/"):
    return howdah.ok("list", path, "--recursive").column("relative")


def test_a_walk_crosses_mounts_and_prints_paths_that_lead_back(howdah, local, mount):
    local.touch(["one/f", "two/g"], b"data")
    mount({"link./data/a": "@/one", "link./data/b": "@/two", "link./single": "@/one/f"})
    listed = howdah.ok("list", "viewfs:///", "--recursive")
    names = ["data", "data/a", "data/a/f", "data/b", "data/b/g", "single"]
    assert listed.column("path") == [f"viewfs://t/{name}" for name in names]
    for line in listed.lines:
        if line["type"] == "file":
            assert howdah.ok("list", line["path"]).column("size") == [4]


def test_a_nested_mount_hides_what_is_under_it_and_the_fallback_has_the_rest(howdah, local, mount):
    local.touch(["root/a", "root/m/hidden", "root/v/kept", "root/z", "m/n/hidden", "m/o", "n/f"])
    mount({"linkFallback": "@/root", "link./m": "@/m", "link./m/n": "@/n", "link./v/w": "@/n"})
    assert tree(howdah) == ["a", "m", "m/n", "m/n/f", "m/o", "v", "v/kept", "v/w", "v/w/f", "z"]
    howdah.ok("write", "/v/new", "--mode", "create", stdin="x")
    assert local.read("root/v/new") == b"x"


def test_mount_points_take_their_place_among_several_pages(howdah, local, mount):
    names = [f"{number:04}" for number in range(2100)]
    local.touch([*(f"root/{name}" for name in names), "m/f"])
    added = ["0999", "1000", "1500a", "zz"]
    mount({"linkFallback": "@/root"} | {f"link./{name}": "@/m" for name in added})
    listed = howdah.ok("list", "/")
    assert listed.column("name") == sorted({*names, *added})
    assert [line["name"] for line in listed.lines if line["type"] == "directory"] == added


def test_relative_paths_start_at_the_tables_home(howdah, local, mount):
    mount({"linkMergeSlash": "@", "homedir": "/homes"})
    howdah.ok("write", "note", stdin="x")
    assert local.read("homes/etl/note") == b"x"


def test_nothing_is_made_outside_the_mounts(howdah, local, mount):
    mount({"link./data/a": "@"})
    assert "no mount point covers it" in howdah("write", "/data/b", stdin="x", status=1).stderr
    assert "is a directory" in howdah("write", "/data", stdin="x", status=1).stderr
    assert "viewfs://t/data/a/gone: " in howdah("list", "/data/a/gone", status=3).stderr
    assert local.tree() == []


@pytest.mark.parametrize("path", ["/data", "/data/a"])
@pytest.mark.parametrize("options", [[], ["--permanent"], ["--older-than", "1d"], ["--dry-run"]])
def test_a_mount_point_and_what_holds_it_are_not_deleted(howdah, local, mount, path, options):
    local.touch(["one/f"])
    local.set_mtime("one/f", 1000)
    mount({"link./data/a": "@/one"})
    result = howdah("delete", path, "--recursive", *options, status=1)
    assert "a mount point" in result.lines[0]["error"]["message"]
    assert local.exists("one/f")


def test_a_mount_point_can_be_emptied(howdah, local, mount):
    local.touch(["one/d/f"])
    mount({"link./a": "@/one"})
    howdah.ok("delete", "/a", "--contents")
    assert local.exists("one") and not local.exists("one/d")


def test_an_overwrite_replaces_a_mount_points_content_but_no_mount_point(howdah, local, mount):
    local.touch(["outer/kept", "inner/old"])
    mount({"link./a": "@/outer", "link./a/b": "@/inner"})
    assert "mount point" in howdah("load", "/a", "--overwrite", stdin="1\n", status=1).stderr
    assert sorted(local.files()) == ["inner/old", "outer/kept"]
    howdah.ok("load", "/a/b", "--overwrite", stdin="2\n")
    assert howdah.ok("extract", "/a/b").text == "2\n" and not local.exists("inner/old")


def test_a_link_that_cannot_be_used_fails_only_its_own_paths(howdah, local, mount):
    local.touch(["f"])
    mount({"link./a": "@", "link./s": "https://b/", "linkNfly../n": "@,@", "linkMerge./m": "@,@"})
    assert tree(howdah, "/a") == ["f"]
    assert howdah.ok("list", "/").column("name") == ["a", "m", "n", "s"]
    for path, name in (("/s/x", "https"), ("/n", "linkNfly"), ("/m/x", "linkMerge")):
        result = howdah("list", path)
        assert result.status != 0 and name in result.stderr and "not supported" in result.stderr


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({}, f"no key starts with {TABLE}.link"),
        ({"link./a": "@", "linkRegex.^/(\\w+)": "@/$1"}, "linkRegex is not supported"),
        ({"link./a": "@", "linkMergeSlash": "@"}, "only link"),
        ({"link.a": "@"}, "absolute path"),
        ({"link./a": "@", "link./a/": "@"}, "mounted twice"),
        ({"lnik./a": "@"}, "no kind of link"),
        ({"link./a": "/bare"}, "the target must be"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(howdah, mount, entries, words):
    mount(entries)
    result = howdah("list", "/a")
    assert result.status != 0 and words in result.stderr


def test_a_move_empties_mount_points_and_leaves_them(howdah, local, mount):
    local.populate({"one/sub/f": "1"})
    mount({"link./s/deep/m": "@/one"})
    howdah.ok("copy", "/s", local.url("d"), "--move")
    assert (local.files("d"), local.tree("one")) == ({"deep/m/sub/f": b"1"}, [])
