"""What Apache NiFi documents for GetHDFSFileInfo, as `howdah info` does it."""

import json

import pytest

from harness.profiles import STRANGER, USER

CONTENT = ("--format", "nifi-content")
ATTRIBUTES = ("--format", "nifi-attributes")
AWKWARD = 'say "é"\\\n.txt'


@pytest.fixture
def bar(place):
    place.populate({"bar/foo/one": "1", "bar/foo/void/": "", f"bar/{AWKWARD}": "22"})
    place.populate({"bar/.dir/two": "4444", "bar/.file": "88888888"})
    return place


def names(node):
    return [child["objectName"] for child in node.get("content", [])]


def test_content_has_its_keys_in_order_and_only_strings(howdah, hdfs):
    hdfs.write("foo/file", "hello")
    hdfs.chmod("foo/file", 0o664)
    hdfs.chmod("foo", 0o1777)
    hdfs.set_mtime("foo/file", 1500000000.123)
    hdfs.set_mtime("foo", 1500000001)
    group = hdfs.oracle.stat(hdfs.path("foo")).group
    owner = f'"owner":"{USER}","group":"{group}"'
    assert howdah.ok("info", hdfs.url("foo"), *CONTENT).text == (
        f'{{"objectName":"foo","path":"{hdfs.path()}","type":"directory",{owner},'
        '"lastModified":"1500000001000","length":"5","replication":"0",'
        '"countFiles":"1","countDirs":"1","permissions":"rwxrwxrwx","content":['
        f'{{"objectName":"file","path":"{hdfs.path("foo")}","type":"file",{owner},'
        '"lastModified":"1500000000123","length":"5","replication":"3",'
        '"permissions":"rw-rw-r--"}]}\n'
    )


@pytest.mark.needs("any-names")
def test_by_default_it_recurses_groups_all_and_ignores_dotted_names(howdah, bar):
    (root,) = howdah.ok("info", bar.url("bar"), *CONTENT).lines
    assert (root["length"], root["countFiles"], root["countDirs"]) == ("15", "4", "4")
    assert names(root) == ["foo", AWKWARD]
    assert names(root["content"][0]) == ["one", "void"]
    assert "content" not in root["content"][0]["content"][1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--dotted-dirs"], [".dir", "foo", AWKWARD]),
        (["--dotted-files"], [".file", "foo", AWKWARD]),
        (["--dir-filter", "fo"], [AWKWARD]),
        (["--file-filter", "one"], ["foo"]),
        (["--exclude-files", r"(?s).*\.txt"], ["foo"]),
    ],
)
@pytest.mark.needs("any-names")
def test_each_filter(howdah, bar, options, expected):
    (root,) = howdah.ok("info", bar.url("bar"), *CONTENT, *options).lines
    assert (names(root), root["length"]) == (expected, "15")


@pytest.mark.needs("any-names")
def test_without_recursion_only_direct_files_count(howdah, bar):
    (root,) = howdah.ok("info", bar.url("bar"), *CONTENT, "--no-recurse").lines
    foo = root["content"][0]
    assert (root["length"], root["countFiles"]) == ("10", "2")
    assert (foo["length"], foo["countFiles"], foo["countDirs"], names(foo)) == ("0", "0", "1", [])


@pytest.mark.needs("any-names")
def test_groups_and_batches(howdah, bar):
    def run(*options):
        return howdah.ok("info", bar.url("bar"), *CONTENT, "--group", *options)

    parents = run("parent").lines
    assert [names(line) for line in parents] == [[], ["one", "void"], ["foo", AWKWARD]]
    assert names(parents[-1]["content"][0]) == []
    flat = run("none")
    assert flat.column("objectName") == ["one", "void", "foo", AWKWARD, "bar"]
    lines = flat.text.splitlines()
    batches = run("none", "--batch-size", 4)
    assert batches.column("body") == ["\n".join(lines[:4]), lines[4]]
    assert batches.column("mime.type") == ["application/json"] * 2


def test_attributes_name_the_object_and_its_parent(howdah, bar):
    result = howdah.ok("info", bar.url("bar/foo"), *ATTRIBUTES, "--group", "none")
    file, _, foo = result.lines
    assert (foo["hdfs.objectName"], foo["hdfs.path"]) == ("foo", bar.path("bar"))
    assert (foo["hdfs.count.files"], foo["hdfs.count.dirs"]) == ("1", "2")
    common = "objectName path type owner group lastModified length replication permissions"
    assert list(file) == [f"hdfs.{name}" for name in common.split()]
    assert foo.keys() - file.keys() == {"hdfs.count.files", "hdfs.count.dirs"}


@pytest.mark.parametrize("group", ["all", "parent"])
@pytest.mark.parametrize("name", ["bar", "bar/foo/one"])
def test_the_full_tree_attribute_is_the_content(howdah, bar, name, group):
    content = howdah.ok("info", bar.url(name), *CONTENT, "--group", group)
    attributes = howdah.ok("info", bar.url(name), *ATTRIBUTES, "--group", group)
    assert attributes.column("hdfs.full.tree") == content.text.splitlines()
    assert attributes.column("hdfs.length") == content.column("length")


def test_status_lists_the_paths_that_could_not_be_read(howdah, hdfs):
    hdfs.populate({"a/": "", "b/": "", "c/": ""})
    hdfs.chmod("a", 0o700)
    hdfs.chmod("c", 0o700)
    (root,) = howdah("info", hdfs.url(), *ATTRIBUTES, "--user", STRANGER, status=1).lines
    assert root["hdfs.status"] == f"{hdfs.path('a')},{hdfs.path('c')}"
    a, b, _ = json.loads(root["hdfs.full.tree"])["content"]
    assert a["status"].startswith("Couldn't list directory: ")
    assert "status" not in b


def test_relationships_become_statuses(howdah, bar):
    flow_files = [{"dir": "bar", "hdfs.status": "stale"}, {"dir": "gone"}, {"no": "dir"}]
    options = [bar.url("${dir}"), *ATTRIBUTES, "--stdin", "--on-error", "continue"]
    success, not_found, failure = howdah("info", *options, stdin=flow_files, status=1).lines
    assert (success["dir"], success["hdfs.length"]) == ("bar", "15")
    assert "hdfs.status" not in success
    assert not_found == {"dir": "gone", "status": "not-found"}
    assert failure["status"] == "failed"


def test_the_root_can_be_described(howdah, cluster):
    howdah.use(cluster)
    (root,) = howdah.ok("info", "/", *CONTENT, "--no-recurse").lines
    assert (root["objectName"], root["path"], root["content"][0]["path"]) == ("", "/", "/")


def test_configuration_resources_are_files_separated_by_commas(howdah, hdfs):
    conf = hdfs.cluster.environment()["HADOOP_CONF_DIR"]
    options = ["--conf", f"{conf}/core-site.xml,{conf}/hdfs-site.xml"]
    result = howdah.ok("info", hdfs.path(), *options, env={"HADOOP_CONF_DIR": None})
    assert result.column("path") == [hdfs.url()]
