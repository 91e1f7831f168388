"""`howdah info` in its own formats. NiFi's are in test_vendor_nifi.py."""

import json
import os

import pytest

from harness.profiles import STRANGER

TREE = {
    ".hidden": "1",
    ".trash/old.csv": "22",
    "a.csv": "4444",
    "empty/": "",
    "jan/b.csv": "8" * 8,
    "jan/deep/c.log": "6" * 16,
    "z.tmp": "3" * 32,
}


@pytest.fixture
def tree(place):
    place.populate(TREE)
    return place


def flatten(node):
    yield node
    for child in node.get("content", []):
        yield from flatten(child)


def shown(result):
    (root,) = result.lines
    return [node["relative"] for node in flatten(root)][1:]


def totals(node):
    return node["size"], node["files"], node["directories"]


def test_a_tree_is_one_line_with_totals_after_content(howdah, tree):
    result = howdah.ok("info", tree.url())
    assert shown(result) == [
        "a.csv", "empty", "jan", "jan/b.csv", "jan/deep", "jan/deep/c.log", "z.tmp",
    ]  # fmt: skip
    (root,) = result.lines
    assert root["path"] == tree.url()
    assert list(root)[-4:] == ["content", "size", "files", "directories"]
    assert totals(root) == (63, 6, 5)
    file, empty, jan, _ = root["content"]
    assert (file["path"], file["size"], "files" in file) == (tree.url("a.csv"), 4, False)
    assert (empty["content"], totals(empty)) == ([], (0, 0, 1))
    assert totals(jan) == (24, 2, 2)


@pytest.mark.parametrize(
    ("options", "expected", "shown_totals"),
    [
        (["--dir-filter", "jan|deep", "--file-filter", "csv"], ["jan", "jan/deep"], (0, 0, 3)),
        (["--dir-filter", "deep"], ["a.csv", "z.tmp"], (36, 2, 1)),
        (["--dir-filter", "x", "--dotted-files"], [".hidden", "a.csv", "z.tmp"], (37, 3, 1)),
        (
            ["--dir-filter", r"\..*|jan", "--dotted-dirs", "--exclude-files", r"[abz]\..*"],
            [".trash", ".trash/old.csv", "jan"],
            (2, 1, 3),
        ),
    ],
)
def test_filters_leave_totals_alone_unless_asked(howdah, tree, options, expected, shown_totals):
    everything = howdah.ok("info", tree.url(), *options)
    assert (shown(everything), totals(everything.lines[0])) == (expected, (63, 6, 5))
    narrow = howdah.ok("info", tree.url(), *options, "--totals", "shown")
    assert (shown(narrow), totals(narrow.lines[0])) == (expected, shown_totals)


@pytest.mark.parametrize("group", ["all", "parent", "none"])
def test_the_path_itself_is_never_filtered(howdah, tree, group):
    options = ["--dir-filter", "x", "--file-filter", "x", "--group", group]
    (file,) = howdah.ok("info", tree.url(".hidden"), *options).lines
    assert (file["name"], file["size"]) == (".hidden", 1)
    (directory,) = howdah.ok("info", tree.url(".trash"), *options).lines
    assert totals(directory) == (2, 1, 1)


def test_a_directory_that_was_not_entered_has_null_totals(howdah, tree):
    (root,) = howdah.ok("info", tree.url(), "--no-recurse").lines
    assert totals(root) == (37, 3, 4)
    assert [totals(node) for node in root["content"][1:3]] == [(None, None, None)] * 2


def test_group_parent_gives_each_directory_with_its_children(howdah, tree):
    lines = howdah.ok("info", tree.url(), "--group", "parent").lines
    assert [(line["relative"], [c["name"] for c in line["content"]]) for line in lines] == [
        ("empty", []),
        ("jan/deep", ["c.log"]),
        ("jan", ["b.csv", "deep"]),
        ("", ["a.csv", "empty", "jan", "z.tmp"]),
    ]
    jan = lines[-1]["content"][2]
    assert (totals(jan), "content" in jan) == ((24, 2, 2), False)


def test_group_none_and_its_batches_hold_the_same_entries(howdah, tree):
    flat = howdah.ok("info", tree.url(), "--group", "none")
    assert flat.column("relative") == [
        "a.csv", "empty", "jan/b.csv", "jan/deep/c.log", "jan/deep", "jan", "z.tmp", "",
    ]  # fmt: skip
    for size, counts in ((3, [3, 3, 2]), (4, [4, 4]), (100, [8])):
        batches = howdah.ok("info", tree.url(), "--group", "none", "--batch-size", size)
        assert batches.column("count") == counts
        assert "".join(batches.column("body")) == flat.text


def test_links_are_shown_but_only_the_path_is_followed(howdah, local):
    local.write("real/file", "data")
    local.symlink("top/link", "real")
    (root,) = howdah.ok("info", local.url("top")).lines
    assert (root["content"][0]["type"], totals(root)) == ("link", (0, 0, 1))
    assert totals(howdah.ok("info", local.url("top/link")).lines[0]) == (4, 1, 1)


def test_unreadable_directories_are_named_on_every_ancestor(howdah, hdfs):
    hdfs.populate({"a/locked/secret": "1", "a/open": "22", "b/open": "4444", ".locked/": ""})
    hdfs.chmod("a/locked", 0o700)
    hdfs.chmod(".locked", 0o700)
    result = howdah("info", hdfs.url(), "--user", STRANGER, status=1)
    nodes = {node["relative"]: node for node in flatten(result.lines[0])}
    locked = hdfs.url("a/locked")
    assert {name: node["unreadable"] for name, node in nodes.items() if "unreadable" in node} == {
        "": [hdfs.url(".locked"), locked],
        "a": [locked],
        "a/locked": [locked],
    }
    assert totals(nodes["a/locked"]) == (None, None, None)
    assert nodes["a/locked"]["error"]["code"] == "permission-denied"
    assert totals(nodes[""]) == (6, 2, 5)
    assert locked in result.stderr

    assert howdah("info", locked, "--user", STRANGER, status=1).column("unreadable") == [[locked]]
    howdah.ok("info", hdfs.url(), "--user", STRANGER, "--dir-filter", "b", "--totals", "shown")


def test_messages_keep_their_headers_and_fill_in_filters(howdah, tree):
    messages = [
        {"path": tree.url("jan"), "id": 1, "want": "b.csv", "size": -1},
        {"path": tree.url("gone"), "id": 2, "want": "x"},
        {"path": tree.url(), "id": 3, "want": ".*"},
    ]
    options = ["--stdin", "--file-filter", "${want}", "--totals", "shown"]
    result = howdah.ok("info", *options, stdin=messages)
    assert result.column("id") == [1, 2, 3]
    assert result.text.count('"size":-1') == 0
    found, missing, literal = result.lines
    assert (totals(found), missing["status"], literal["files"]) == ((8, 1, 2), "not-found", 0)
    batch = ["--group", "none", "--batch-size", "2"]
    assert howdah.ok("info", *options, *batch, stdin=messages[:1]).column("id") == [1, 1]


def test_the_report_counts_what_the_totals_count(howdah, tree, tmp_path):
    howdah.ok("info", tree.url(), "--report", "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["count"], report["bytes"], report["error"]) == (11, 63, None)


def test_a_missing_path_prints_nothing(howdah, place):
    result = howdah("info", place.url("gone"), status=3)
    assert (result.stdout, place.url("gone") in result.stderr) == (b"", True)


@pytest.mark.parametrize("source", ["./", "--stdin"])
@pytest.mark.parametrize(
    ("options", "hint"),
    [
        (["--batch-size", "2"], "--group none"),
        (["--group", "none", "--batch-size", "0"], "--batch-size"),
        (["--group", "none", "--batch-size", "2", "--format", "nifi-attributes"], "nifi-content"),
        (["--group", "none", "--format", "table"], "--group"),
        (["--file-filter", "*.csv"], ".*"),
        (["--depth", "1"], "table"),
    ],
)
def test_wrong_options_are_refused_at_once(howdah, source, options, hint):
    assert hint in howdah("info", source, *options, status=2).stderr


@pytest.mark.needs("any-names")
def test_the_table_is_largest_first_with_a_histogram(howdah, tree):
    tree.write("jan/\x1b[2J", "x" * 1024)
    assert howdah.ok("info", tree.url(), "--format", "table").text.splitlines() == [
        f"   1.1 KiB ████████████████████ {tree.url()}/  (7 files, 5 directories)",
        "   1.0 KiB ███████████████████· ├─ jan/  (3 files, 2 directories)",
        r"   1.0 KiB ███████████████████· │  ├─ \x1b[2J",
        "      16 B ···················· │  ├─ deep/  (1 file, 1 directory)",
        "       8 B ···················· │  └─ b.csv",
        "      32 B █··················· ├─ z.tmp",
        "       4 B ···················· ├─ a.csv",
        "       0 B ···················· ├─ empty/  (0 files, 1 directory)",
        "       3 B ···················· └─ (hidden by filters)",
        "",
        "File sizes",
        "   < 1 KiB ████████████████████ 6 files               63 B",
        "  < 64 KiB ███················· 1 file             1.0 KiB",
    ]


def test_the_table_sums_up_what_it_has_no_room_for(howdah, local):
    local.populate({f"dir/{size}": "x" * size for size in range(25)})
    rows = howdah.ok("info", local.url(), "--format", "table").text.splitlines()
    assert [row.split()[-1] for row in rows[2:22]] == [str(size) for size in range(24, 4, -1)]
    assert rows[22].split()[:2] + rows[22].split()[-2:] == ["10", "B", "(5", "more)"]
    shallow = howdah.ok("info", local.url(), "--format", "table", "--depth", 1).text
    assert shallow.splitlines()[2:4] == ["", "File sizes"]


def test_ncdu_gets_sizes_that_add_up_to_the_totals(howdah, tree):
    def simplify(node):
        if isinstance(node, list):
            return [simplify(each) for each in node]
        return (node["name"], node["dsize"]) if "dsize" in node else node["name"]

    major, _, about, root = json.loads(howdah.ok("info", tree.url(), "--format", "ncdu").text)
    assert (major, about["progname"]) == (1, "howdah")
    assert simplify(root) == [
        tree.url(),
        ("a.csv", 4),
        ["empty"],
        ["jan", ("b.csv", 8), ["deep", ("c.log", 16)]],
        ("z.tmp", 32),
        ("(hidden by filters)", 3),
    ]
    alone = json.loads(howdah.ok("info", tree.url("a.csv"), "--format", "ncdu").text)
    assert simplify(alone[3]) == [tree.url() + "/", ("a.csv", 4)]


def test_a_name_that_is_not_utf8_is_filtered_and_printed(howdah, local):
    name = os.fsdecode(b"caf\xe9.csv")
    local.write(name, "data")
    assert shown(howdah.ok("info", local.url(), "--file-filter", r".*\.csv")) == [name]
