"""What a copy that is run again may skip, where the stores share no checksum."""

import os
import shutil

import pytest


def run(howdah, local, place, *options, **more):
    result = howdah.ok("copy", local.url("s"), place.url("d"), "--update", *options, **more)
    return {line["relative"]: line["status"] for line in result.lines}


@pytest.mark.every_store
@pytest.mark.parametrize("how", ["directory", "in-place"])
def test_a_source_that_goes_back_to_an_older_file_is_copied(howdah, local, place, how):
    local.populate({"s/f": "v2", "old/f": "v1"})
    for name in ("s/f", "old/f"):
        local.set_mtime(name, 1000)
    run(howdah, local, place)
    if how == "directory":
        os.rename(local.path("s"), local.path("newer"))
        os.rename(local.path("old"), local.path("s"))
    else:
        shutil.copy2(local.path("old/f"), local.path("s/f"))
    assert run(howdah, local, place) == {"f": "copied"}
    assert place.read("d/f") == b"v1"


def test_a_copy_that_someone_has_replaced_is_made_again(howdah, local, place):
    local.write("s/f", "v1")
    local.set_mtime("s/f", 1000)
    run(howdah, local, place)
    place.remove("d/f")
    place.write("d/f", "xx")
    assert run(howdah, local, place) == {"f": "copied"}


@pytest.mark.every_store
def test_an_unchanged_tree_is_read_only_without_receipts(howdah, local, place, tmp_path):
    local.populate({"s/a": bytes(100_000), "s/sub/b": bytes(100_000)})
    skipped = {"a": "skipped", "sub/b": "skipped"}
    # At this rate, comparing would outlast the test.
    unread = ("--bandwidth", "0.001K")
    run(howdah, local, place)
    assert run(howdah, local, place, *unread) == skipped
    elsewhere = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert run(howdah, local, place, "--dry-run", env=elsewhere) == skipped
    assert not (tmp_path / "cache").exists()
    assert run(howdah, local, place, env=elsewhere) == skipped
    assert run(howdah, local, place, *unread, env=elsewhere) == skipped


def test_receipts_that_are_damaged_or_cannot_be_kept_do_no_harm(howdah, local, tmp_path):
    local.write("s/f", "1")
    cache = {"XDG_CACHE_HOME": str(tmp_path)}
    run(howdah, local, local, env=cache)
    [file] = tmp_path.glob("howdah/.howdah-receipts/????????????????")
    file.write_bytes(b"not whole digests")
    assert run(howdah, local, local, env=cache) == {"f": "skipped"}
    assert file.stat().st_size == 8
    assert run(howdah, local, local, env={"XDG_CACHE_HOME": "/dev/null"}) == {"f": "skipped"}
