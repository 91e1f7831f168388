"""A copy that is killed again and again still ends as an exact one."""

import random

import pytest


def mixed_files(count):
    """By their content: mostly small, some empty, and a few that go in parts."""
    generator = random.Random(count)
    sizes = [0, 1, 700, 4096, 70_000]
    contents = [generator.randbytes(size) for size in sizes]
    files = {content: [] for content in contents}
    for number in range(count - 3):
        name = f"d{number % 7}/e {number % 40}/{number}+%ü.bin"
        files[generator.choices(contents, [5, 10, 50, 33, 2])[0]].append(name)
    for number in range(3):
        files[generator.randbytes(9_000_000 + number)] = [f"d{number * 3}/large"]
    return files


def copy_with_three_kills(howdah, source, target, count):
    for _ in range(3):
        running = howdah.popen("copy", source, target, "--bandwidth", "40M")
        copied = 0
        while copied < count // 12:
            copied += running.read_message()["status"] == "copied"
        assert running.process.poll() is None
        running.kill()
    last = howdah.ok("copy", source, target, timeout=600).column("status")
    assert (len(last), set(last)) == (count, {"copied", "skipped"})
    assert howdah.ok("copy", source, target, timeout=600).column("status") == ["skipped"] * count


@pytest.mark.full
def test_ten_thousand_files_go_to_s3_and_back(howdah, hdfs, s3):
    count = 10_000
    files = mixed_files(count)
    for content, names in files.items():
        hdfs.touch([f"source/{name}" for name in names], content)
    howdah.environment |= s3.environment() | hdfs.cluster.environment()
    copy_with_three_kills(howdah, hdfs.url("source"), s3.url("copy"), count)
    copy_with_three_kills(howdah, s3.url("copy"), hdfs.url("back"), count)
    assert hdfs.tree("back") == hdfs.tree("source") == s3.tree("copy")
    expected = {name: content for content, names in files.items() for name in names}
    assert hdfs.files("back") == expected
