"""WebHDFS and HttpFS on real servers, beside Hadoop's own client."""

import json
import time

import pytest

from harness.profiles import COLLEAGUE, PAGE_SIZE, PROXY_USER, USER
from harness.security import download, noise
from harness.web_places import WebPlace

NAMES = ["a b", "a+b", "100%", "%20", "a;b=c", "a#b", "a?b&c", "日本語", "e\u0301+ %;#?", " ends "]
MIB = 1 << 20


@pytest.fixture(params=["webhdfs", pytest.param("httpfs", marks=pytest.mark.full)])
def web(request, howdah):
    return request.getfixturevalue(request.param)


def test_names_and_pages_agree_with_java_both_ways(howdah, web):
    many = [f"many/{number:03}+%;" for number in range(2 * PAGE_SIZE + 1)]
    web.touch(many)
    web.populate({f"java/{name}/{name}": name for name in NAMES})
    listed = howdah.ok("list", web.url(), "--recursive", "--only=files")
    assert sorted(listed.column("relative")) == sorted(web.files())
    sources = howdah.ok("list", web.url("java"), "--recursive", "--only=files").stdout
    copy = ["write", web.url("ours/${relative}"), "--stdin", "--body-from=${path}", "--mode=create"]
    howdah.ok(*copy, stdin=sources)
    assert web.files("ours") == web.files("java")


def test_hadoops_own_web_client_agrees(howdah, web, tmp_path):
    (tmp_path / "local").write_text("from Java")
    assert web.oracle.shell("-put", (tmp_path / "local").as_uri(), web.url("a+b"))[0] == 0
    assert download(howdah, web.url("a+b")) == b"from Java"
    howdah.ok("write", web.url("c+d"), stdin=b"from howdah")
    assert web.oracle.shell("-cat", web.url("c+d")) == (0, "from howdah")


def test_entries_are_those_of_the_rpc_client(howdah, web):
    web.populate({"dir/": "", "file": "12345"})
    through_web, through_rpc = (
        [entry | {"path": ""} for entry in howdah.ok("list", origin).lines]
        for origin in (web.url(), web.cluster.url + web.path())
    )
    assert through_web == through_rpc


def test_a_large_file_goes_up_and_comes_down_in_parallel(howdah, web):
    data = noise(5 * MIB + 7)
    howdah.ok("write", web.url("big"), "--mode=create", "-Ddfs.blocksize=1m", stdin=data)
    assert web.tree() == ["big"] and len(web.oracle.blocks(web.path("big"))) == 6
    howdah.ok("write", web.url("big"), stdin=data)
    assert web.read("big") == download(howdah, web.url("big")) == data + data


def test_an_open_file_is_read_up_to_its_last_flush_and_is_never_old(howdah, web):
    with web.oracle.open(web.path("open"), block_size=1024) as stream:
        stream.write(data := noise(2500))
        assert download(howdah, web.url("open")) == data
        time.sleep(1.1)
        howdah.ok("delete", web.url(), "--glob=*", "--older-than=1s")
        assert web.exists("open")
        refused = howdah("write", web.url("open"), "-Dhowdah.lease.wait=0", stdin=b"x", status=1)
        assert "lease" in refused.stderr
    assert web.read("open") == data


def test_writers_that_share_a_file_lose_and_double_nothing(howdah, web):
    web.write("log")
    writers = [howdah.popen("write", web.url("log"), "--lines") for _ in range(3)]
    for turn in range(4):
        for number, writer in enumerate(writers):
            writer.send(f"{number}.{turn}\n")
        assert [writer.read_message()["status"] for writer in writers] == ["written"] * 3
    assert [writer.finish().status for writer in writers] == [0] * 3
    expected = [f"{number}.{turn}" for number in range(3) for turn in range(4)]
    assert sorted(web.read("log").decode().split()) == expected


def test_deleted_entries_go_to_the_trash_and_come_back(howdah, web):
    web.populate({"dir/file": "1", "a+b": "2"})
    trashed = howdah.ok("delete", web.url(), "--contents")
    assert web.tree() == [] and web.oracle.read(web.trash("a+b")) == b"2"
    howdah.ok("restore", stdin=trashed.stdout)
    assert web.files() == {"dir/file": b"1", "a+b": b"2"}


def test_a_snapshots_file_is_not_the_live_one(howdah, webhdfs):
    webhdfs.write("file", "old")
    webhdfs.oracle.superuser.call("allowSnapshots", path=webhdfs.path())
    assert webhdfs.oracle.shell("-createSnapshot", webhdfs.path(), "s")[0] == 0
    try:
        webhdfs.oracle.append(webhdfs.path("file"), b" and new")
        assert download(howdah, webhdfs.url(".snapshot/s/file")) == b"old"
    finally:
        assert webhdfs.oracle.shell("-deleteSnapshot", webhdfs.path(), "s")[0] == 0


def test_a_proxy_user_acts_only_for_whom_it_may(howdah, web):
    howdah.ok("write", web.url("f"), "--user", PROXY_USER, "--proxy-user", USER, stdin=b"1")
    assert web.oracle.stat(web.path("f")).owner == USER
    refused = howdah("list", web.url(), "--user", PROXY_USER, "--proxy-user", COLLEAGUE, status=1)
    assert "impersonate" in refused.stderr


def test_the_xml_listing_gives_the_servers_urls(howdah, web):
    web.write("a b")
    address = web.url("a%20b").replace("webhdfs:", "http:").replace("/user", "/webhdfs/v1/user")
    assert f'url="{address}"' in howdah.ok("list", web.url(), "--format=xml").text


def test_splits_name_the_hosts_of_the_blocks(howdah, web):
    web.oracle.write(web.path("rows.csv"), b"1,2\n" * 1000, block_size=1024)
    through_web, through_rpc = (
        [(each["bytes"], each["hosts"], each["racks"]) for each in result.lines]
        for result in (
            howdah.ok("splits", url, "--parts=2")
            for url in (web.url(), web.cluster.url + web.path())
        )
    )
    assert through_web == through_rpc and through_web[0][1]


@pytest.mark.full
def test_a_pause_in_the_input_does_not_hold_a_request_open(howdah, httpfs):
    data = noise(2 * MIB)
    running = howdah.popen("write", httpfs.url("slow"), "--mode=create")
    running.send(data)
    time.sleep(7)
    (hidden,) = httpfs.tree()
    assert httpfs.oracle.is_closed(httpfs.path(hidden))
    assert running.finish(data).status == 0
    assert httpfs.files() == {"slow": data + data}


@pytest.mark.full
def test_hadoop_2_lists_a_directory_in_one_reply(howdah, clusters):
    place = WebPlace(clusters["hadoop2"])
    howdah.use(place.cluster)
    names = [f'{number:04} "}}],\\' for number in range(1002)]
    place.touch(f"many/{name}" for name in names)
    assert howdah.ok("list", place.url("many")).column("name") == names
    for name in NAMES:
        howdah.ok("write", place.url(name), "--mode=overwrite", stdin=name)
        howdah.ok("write", place.url(name), stdin=b"!")
        assert place.read(name) == download(howdah, place.url(name)) == f"{name}!".encode()
    assert "fs.trash.interval" in howdah("delete", place.url("a b"), status=2).stderr
    howdah.ok("delete", place.url("a b"), "-Dfs.trash.interval=1440")
    assert place.oracle.stat(place.trash("a b"))
    place.close()


@pytest.mark.full
def test_failover_and_a_dead_datanode(howdah, secured_webhdfs):
    place, cluster = secured_webhdfs, secured_webhdfs.cluster
    try:
        running = howdah.popen("write", place.url("${n}"), "--stdin", "--mode=create")
        for number, kill in enumerate((False, True)):
            cluster.fail_over(kill=kill)
            running.send(json.dumps({"n": number, "body": "data"}) + "\n")
            assert running.read_message()["status"] == "written"
        assert running.finish().status == 0
        cluster.datanodes[0].kill()
        assert [download(howdah, place.url("0")) for _ in range(8)] == [b"data"] * 8
    finally:
        cluster.heal()
    assert place.files() == {"0": b"data", "1": b"data"}


def test_small_files_come_down_whole_and_an_open_one_is_refused(howdah, web, tmp_path):
    files = {f"{number}{name}": name * number for number in range(4) for name in NAMES}
    web.populate({f"d=1/{name}": text for name, text in files.items()})
    with web.oracle.open(web.path("d=1/open")):
        result = howdah("copy", web.url("d=1"), (tmp_path / "d").as_uri(), status=1)
    assert "still being written" in result.text
    assert {file.name: file.read_text() for file in (tmp_path / "d").iterdir()} == files
