"""An observer, a router and ViewFS, secured, as an ordinary user. See harness/federation.py."""

import random
import uuid

import pytest

from harness import federation
from harness.googletest import run_suite
from harness.profiles import USER
from harness.security import by_token, refusal
from harness.site_files import write_settings
from harness.waiting import wait_until
from tools.workspace import built_program

OBSERVED, ROUTED, VIEW = "hdfs://federated", "hdfs://routed", "viewfs://view"
PROVIDER = "dfs.client.failover.proxy.provider.federated"
PLAIN = ("-D", f"{PROVIDER}={federation.PROVIDERS}.ConfiguredFailoverProxyProvider")
OVER_HTTP = "webhdfs://federated"
ROUTED_OBSERVER = ("-D", "dfs.client.rbf.observer.read.enable=true")


@pytest.fixture
def cluster(clusters):
    return clusters["federated"]


class Annex:
    """A fresh directory in the second nameservice, looked at without router or mount table."""

    def __init__(self, cluster):
        name = uuid.uuid4().hex[:12]
        self.mounted = f"{federation.MOUNT_POINT}/{name}"
        self.path = f"{federation.MOUNTED}/{name}"
        self.server = federation.annex_url(cluster.ports)
        self._oracle = cluster.oracle
        self.call("mkdirs", self.path)

    def call(self, operation, path, **arguments):
        return self._oracle.call(operation, server=self.server, path=path, **arguments)

    def names(self, path=None):
        entries = self.call("list", path or self.path, recursive=False)
        return [entry["path"].rpartition("/")[2] for entry in entries]


@pytest.fixture
def annex(cluster, hdfs):
    return Annex(cluster)


def served(cluster, path):
    """The commands about `path` in the audit logs of the active NameNode and of the observer."""
    return [
        [
            line.split("\tcmd=")[1].split()[0]
            for line in each.log.read_text().splitlines()
            if f"\tsrc={path}\t" in line
        ]
        for each in cluster.namenodes
    ]


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({}, id="observer"),
        pytest.param(
            {"fs.defaultFS": ROUTED, "dfs.user.home.dir.prefix": federation.MOUNT_POINT},
            id="router",
        ),
        pytest.param(
            {"fs.defaultFS": ROUTED, "dfs.client.rbf.observer.read.enable": True},
            id="router-observer",
            marks=pytest.mark.full,
        ),
        pytest.param({"fs.defaultFS": VIEW}, id="viewfs", marks=pytest.mark.full),
    ],
)
def test_contract(preset, cluster, tmp_path, settings):
    write_settings(tmp_path, {**cluster.settings, **settings})
    variables = cluster.environment() | {"HADOOP_CONF_DIR": str(tmp_path)}
    run_suite(built_program("cluster_tests", preset), "Hdfs/StoreContract", variables)


@pytest.mark.parametrize("root", [OBSERVED, ROUTED, VIEW])
def test_java_reads_what_howdah_wrote_and_the_reverse(howdah, hdfs, annex, oracle, tmp_path, root):
    directory = hdfs.url("") if root == OBSERVED else root + annex.mounted
    data = random.Random(1).randbytes(2_500_000)
    howdah.ok(
        "write", f"{directory}/ours", "--mode", "create", "-D", "dfs.blocksize=1m", stdin=data
    )
    howdah.ok("write", f"{directory}/ours", stdin=b"end")
    assert oracle.shell("-get", f"{directory}/ours", f"file://{tmp_path}/got") == (0, "")
    assert (tmp_path / "got").read_bytes() == data + b"end"
    assert oracle.shell("-put", f"file://{tmp_path}/got", f"{directory}/theirs") == (0, "")
    howdah.ok("write", "./back", "--body-from", f"{directory}/theirs", "--mode", "create")
    assert (tmp_path / "back").read_bytes() == data + b"end"


@pytest.mark.parametrize(("root", "options"), [(OBSERVED, ()), (ROUTED, ROUTED_OBSERVER)])
def test_the_observer_serves_reads_that_see_the_last_commands_writes(
    howdah, hdfs, cluster, root, options
):
    directory = root + hdfs.path("d")
    for count in range(1, 6):
        howdah.ok("write", f"{directory}/{count}", *options, stdin="x")
        assert len(howdah.ok("list", directory, *options).lines) == count
    active, observer = served(cluster, hdfs.path("d"))
    assert (active.count("listStatus"), observer.count("listStatus")) == (0, 5)


def test_a_delete_reads_from_the_active(howdah, hdfs, cluster):
    hdfs.touch(["d/f"])
    howdah.ok("delete", hdfs.url("d"), "--glob", "*")
    active, observer = served(cluster, hdfs.path("d"))
    assert "listStatus" in active and observer == []


def test_a_client_without_observers_passes_the_one_listed_first(howdah, hdfs, cluster):
    howdah.ok("write", hdfs.url("d/f"), "--mode", "create", *PLAIN, stdin="x")
    assert howdah.ok("list", hdfs.url("d"), *PLAIN).column("name") == ["f"]
    active, observer = served(cluster, hdfs.path("d"))
    assert "listStatus" in active and observer == []


def test_reads_go_to_the_active_while_the_observer_is_silent(howdah, hdfs, cluster):
    hdfs.touch(["d/f"])
    order = ("-D", "dfs.ha.namenodes.federated=namenode1,namenode2")
    cluster.namenodes[1].freeze()
    try:
        listed = howdah.ok("list", hdfs.url("d"), *order, "-D", "howdah.observer.timeout=500ms")
    finally:
        cluster.namenodes[1].thaw()
    assert listed.column("name") == ["f"]


def test_webhdfs_reads_nothing_from_an_observer(howdah, hdfs, cluster):
    hdfs.write("d/f", "old\n")
    howdah.ok("list", hdfs.url("d/f"))  # The observer has it now.
    directory = OVER_HTTP + hdfs.path("d")
    with cluster.lagging_observer():
        howdah.ok("write", hdfs.url("d/f"), stdin="new\n")
        howdah.ok("write", hdfs.url("d/g"), stdin="more\n")
        listed = howdah.ok("list", directory)
    assert (listed.column("name"), listed.column("size")) == (["f", "g"], [8, 5])
    assert howdah.ok("extract", directory).text == "old\nnew\nmore\n"


@pytest.mark.parametrize(("root", "options"), [(OBSERVED, ()), (OBSERVED, PLAIN), (OVER_HTTP, ())])
def test_a_token_that_is_news_to_the_observer_serves(
    howdah, hdfs, cluster, tmp_path, root, options
):
    file, directory = tmp_path / "tokens", root + hdfs.path("d")
    with cluster.lagging_observer():
        howdah.ok("token", "get", file)
        howdah.ok("write", hdfs.url("d/f"), *options, stdin="x", env=by_token(file))
        assert howdah.ok("list", directory, *options, env=by_token(file)).column("owner") == [USER]
        assert "refused the token" in howdah.ok("doctor", env=by_token(file)).text


@pytest.mark.parametrize("root", [OBSERVED, OVER_HTTP])
@pytest.mark.parametrize("order", ["namenode1,namenode2", "namenode2,namenode1"])
def test_a_token_that_no_namenode_knows_is_refused_at_once(
    howdah, hdfs, cluster, tmp_path, root, order
):
    file, copy = tmp_path / "tokens", tmp_path / "copy"
    with cluster.lagging_observer():
        howdah.ok("token", "get", file)
        copy.write_bytes(file.read_bytes())
        howdah.ok("token", "cancel", file)
        for limit in ((), ("-Ddfs.client.failover.max.attempts=0",)):
            flags = (f"-Ddfs.ha.namenodes.federated={order}", *limit)
            error = refusal(howdah, "list", f"{root}/", *flags, env=by_token(copy))
            assert error["code"] == "authentication" and "can't be found" in error["message"]


@pytest.mark.parametrize("root", [ROUTED, VIEW])
def test_mount_points_are_listed_and_never_deleted(howdah, annex, root):
    assert {"mnt", "user"} <= {*howdah.ok("list", f"{root}/").column("name")}
    (line,) = howdah.ok("list", f"{root}/mnt").lines
    assert (line["path"], line["type"]) == (root + federation.MOUNT_POINT, "directory")
    for path in ("/mnt", federation.MOUNT_POINT):
        for options in ([], ["--permanent"]):
            result = howdah("delete", root + path, "--recursive", *options, status=1)
            assert "mount point" in result.lines[0]["error"]["message"]
    assert annex.names() == []


@pytest.mark.parametrize("root", [ROUTED, VIEW])
def test_the_trash_is_where_java_puts_it_and_restores(howdah, annex, oracle, root):
    directory = root + annex.mounted
    for name in ("ours", "theirs"):
        howdah.ok("write", f"{directory}/{name}", stdin=name)
    deleted = howdah.ok("delete", f"{directory}/ours")
    assert oracle.shell("-rm", f"{directory}/theirs")[0] == 0
    trash = f"/user/{USER}/.Trash/Current{annex.mounted if root == ROUTED else annex.path}"
    assert annex.names(trash) == ["ours", "theirs"]
    assert howdah.ok("list", deleted.lines[0]["trash"]).column("size") == [4]
    howdah.ok("restore", stdin=deleted.stdout)
    assert annex.names() == ["ours"]


def test_a_directory_chosen_by_age_goes_to_its_mounts_trash(howdah, annex):
    howdah.ok("write", f"{VIEW}{annex.mounted}/d/f", stdin="x")
    annex.call("setTimes", f"{annex.path}/d/f", modified=1000, accessed=-1)
    deleted = howdah.ok("delete", f"{VIEW}{annex.mounted}/d", "--recursive", "--older-than", "1d")
    assert deleted.column("trash") == [f"{annex.server}/user/{USER}/.Trash/Current{annex.path}/d"]


@pytest.mark.parametrize(("root", "words"), [(ROUTED, "namespaces"), (VIEW, "another store")])
def test_a_move_between_namespaces_is_refused(howdah, hdfs, annex, root, words):
    hdfs.touch(["f"])
    (line,) = howdah.ok("delete", root + hdfs.path("f")).lines
    result = howdah("restore", stdin=[line | {"path": f"{root}{annex.mounted}/f"}], status=1)
    assert words in result.text + result.stderr
    assert hdfs.oracle.stat(hdfs.trash("f")) and annex.names() == []


def test_an_abandoned_file_behind_a_router_is_removed_by_name(howdah, annex, cluster):
    writer = howdah.popen("write", f"{ROUTED}{annex.mounted}/f", "--mode", "create")
    writer.send(b"x" * 3_000_000)
    wait_until(annex.names, "the hidden file")
    writer.process.terminate()
    writer.process.wait()
    assert annex.names() == []
    # Its id would name another file in the router's default namespace.
    assert "/.reserved/.inodes" not in cluster.daemon("router").log.read_text()


@pytest.mark.parametrize(("root", "count"), [(ROUTED, 1), (VIEW, 2)])
def test_tokens_serve_every_namespace(howdah, hdfs, annex, tmp_path, root, count):
    file = tmp_path / "tokens"
    assert len(howdah.ok("token", "get", file, "--cluster", f"{root}/").lines) == count
    for directory in (hdfs.path(""), annex.mounted):
        howdah.ok("write", f"{root}{directory}/f", stdin="x", env=by_token(file))
        assert howdah.ok("list", root + directory, env=by_token(file)).column("owner") == [USER]


@pytest.mark.parametrize("root", [ROUTED, VIEW])
def test_a_table_is_loaded_and_replaced_below_a_mount_point(howdah, annex, root):
    table = f"{root}{annex.mounted}/table"
    howdah.ok("load", table, stdin="1,old\n")
    howdah.ok("load", table, "--overwrite", stdin="2,new\n")
    assert howdah.ok("extract", table).text == "2,new\n"
    assert annex.names() == ["table"]


def test_a_saved_connection_may_be_a_mount_table(howdah, annex):
    howdah.ok("connection", "add", "all", VIEW)
    howdah.ok("write", f"all:{annex.mounted}/f", stdin="x")
    deleted = howdah.ok("delete", f"all:{annex.mounted}/f")
    assert deleted.column("path") == [f"all:{annex.mounted}/f"]
    assert deleted.lines[0]["trash"].startswith(annex.server)
    howdah.ok("restore", stdin=deleted.stdout)
    assert annex.names() == ["f"]


def test_the_doctor_follows_mounts_and_knows_observers_and_routers(howdah, annex):
    assert "observer" in howdah.ok("doctor").text
    assert annex.server in howdah.ok("doctor", VIEW + annex.mounted).text
    assert "no usable link" in howdah("doctor", f"{VIEW}/other", status=1).text
    alone = ("-D", "dfs.ha.namenodes.routed=router")
    howdah.ok("doctor", ROUTED + annex.mounted, *alone)


def test_a_mount_table_behind_the_hdfs_scheme(howdah, annex, cluster):
    """The table hides the very cluster that it leads into, and with it the trash."""
    settings = {
        "fs.hdfs.impl": "org.apache.hadoop.hdfs.ViewDistributedFileSystem",
        "fs.viewfs.mounttable.annex.link./data": f"hdfs://annex{annex.path}",
    }
    options = [word for key, value in settings.items() for word in ("-D", f"{key}={value}")]
    howdah.ok("write", "hdfs://annex/data/f", *options, stdin="x")
    listed = howdah.ok("list", "hdfs://annex/", "--recursive", *options)
    assert listed.column("path") == ["hdfs://annex/data", "hdfs://annex/data/f"]
    deleted = howdah.ok("delete", "hdfs://annex/data/f", *options)
    assert annex.names() == []
    howdah.ok("restore", *options, stdin=deleted.stdout)
    assert annex.names() == ["f"]


@pytest.mark.full
def test_a_router_that_has_lost_a_namespace_says_so(howdah, hdfs, annex, cluster):
    brief = ("-D", "dfs.client.failover.max.attempts=2", "-D", "dfs.client.retry.max.attempts=1")
    cluster.daemon("annex").kill()
    try:
        result = howdah("list", ROUTED + annex.mounted, *brief)
        howdah.ok("list", ROUTED + hdfs.path(""))
    finally:
        cluster.heal()
    assert result.status not in (0, 3) and "reaches no NameNode" in result.stderr
    wait_until(lambda: howdah("list", ROUTED + annex.mounted).status == 0, "the router to notice")
