"""Walks on servers that list several directories in one call, and on those that cannot."""

import random

import pytest

from harness.profiles import PAGE_SIZE


@pytest.fixture(params=["standard", "hadoop2"])
def cluster(clusters, request):
    return clusters[request.param]


def test_directories_around_the_page_size_are_listed_once_and_in_order(howdah, hdfs, oracle):
    sizes = [0, 1, 2, 3, PAGE_SIZE // 2] * 3 + [PAGE_SIZE + step for step in (-1, 0, 1, PAGE_SIZE)]
    sizes = random.Random(1).sample(sizes * 2, 2 * len(sizes))
    for index in range(len(sizes)):
        hdfs.mkdir(f"{index:02}")
    hdfs.touch(f"{index:02}/{n}" for index, size in enumerate(sizes) for n in range(size))
    expected = [hdfs.cluster.url + entry.path for entry in oracle.list(hdfs.path(), recursive=True)]
    assert howdah.ok("list", hdfs.url(), "--recursive").column("path") == expected


def test_one_unreadable_directory_does_not_hide_its_siblings(howdah, hdfs):
    hdfs.touch(f"{name}/f" for name in "abc")
    hdfs.chmod("b", 0)
    result = howdah("list", hdfs.url(), "--recursive", status=1)
    assert result.column("relative") == ["a", "a/f", "b", "c", "c/f"]
    assert f"{hdfs.url('b')}: Permission denied" in result.stderr
