"""Small files, which are fetched and put on the local disk in batches."""

import signal

import pytest

from harness.security import noise
from harness.waiting import wait_until


def download(howdah, interface, hdfs, local, status=0):
    if interface == "copy":
        return howdah("copy", hdfs.url("s"), local.url("d"), status=status)
    return howdah("dfs", "-get", hdfs.url("s"), local.path("d"), status=status)


@pytest.mark.parametrize("interface", ["copy", "dfs"])
def test_each_file_of_a_batch_has_its_own_fate(howdah, interface, hdfs, local, oracle):
    sizes = [*range(0, 2100, 29), 65535, 65536, 65537]
    files = {f"{size % 3}/{size}": noise(size) for size in sizes}
    hdfs.populate({f"s/{name}": data for name, data in files.items()})
    layouts = {"0/blocks": {"block_size": 1024}, "1/crc": {"checksum": "CRC32", "chunk_size": 64}}
    for name, layout in layouts.items():
        files[name] = noise(5000)
        oracle.write(hdfs.path(f"s/{name}"), files[name], **layout)
    hdfs.write("s/1/locked", "secret")
    hdfs.chmod("s/1/locked", 0)

    assert "locked" in download(howdah, interface, hdfs, local, status=1).stderr
    assert local.files("d") == files


def test_bytes_that_fail_their_checksum_are_never_kept(howdah, cluster, hdfs, local, oracle):
    files = {f"{number:02}": noise(3000 + number) for number in range(20)}
    for name, data in files.items():
        oracle.write(hdfs.path(f"s/{name}"), data, replication=1)
    [block] = oracle.blocks(hdfs.path("s/07"))
    [replica] = cluster.datanode_at(block.ports[0]).directory.rglob(block.name)
    replica.write_bytes(bytes(len(files.pop("07"))))

    lines = download(howdah, "copy", hdfs, local, status=1).lines
    assert [(line["name"], line["error"]["code"]) for line in lines if "error" in line] == [
        ("07", "corrupt")
    ]
    assert local.files("d") == files


def slow_copy(howdah, source, target, count):
    source.populate({f"s/{number:03}": noise(2000) for number in range(count)})
    return howdah.popen("copy", source.url("s"), target.url("d"), "--bandwidth", "100K")


def test_an_interrupted_copy_leaves_just_what_it_printed(howdah, hdfs, local):
    running = slow_copy(howdah, hdfs, local, 120)
    wait_until(lambda: local.exists("d") and any(local.root.glob("d/[0-9]*")), "a whole file")
    running.process.send_signal(signal.SIGINT)
    result = running.finish()
    assert result.status != 0
    assert 0 < len(result.lines) < 120
    assert set(result.column("status")) == {"copied"}
    assert local.files("d") == dict.fromkeys(result.column("name"), noise(2000))


@pytest.mark.parametrize("kind", ["local", "hdfs"])
def test_a_name_that_is_taken_meanwhile_is_not_overwritten(howdah, local, hdfs, kind):
    place = hdfs if kind == "hdfs" else local
    running = slow_copy(howdah, local, place, 60)
    wait_until(lambda: place.exists("d") and len(place.tree("d")) > 1, "the first files")
    place.write("d/059", "theirs")
    result = running.finish()
    assert [line["name"] for line in result.lines if "error" in line] == ["059"]
    assert result.lines[-1]["error"]["code"] == "already-exists"
    assert place.files("d") == local.files("s") | {"059": b"theirs"}
