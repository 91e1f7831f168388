"""Each job in examples/, on the cluster."""

import json
import re
import time
from xml.etree import ElementTree

from tools.workspace import ROOT

EXAMPLES = ROOT / "examples"


def run(howdah, name, *options, stdin=b"", status=0, **headers):
    settings = [f"--set={key}={value}" for key, value in headers.items()]
    return howdah("run", EXAMPLES / name, *settings, *options, stdin=stdin, status=status)


def test_retention(howdah, hdfs):
    hdfs.touch(["a/old.log", "a/new.log", "old.txt"])
    for name in ("a/old.log", "old.txt"):
        hdfs.set_mtime(name, time.time() - 40 * 86400)
    (preview,) = run(howdah, "retention.yaml", "--validate", logs=hdfs.path()).lines
    assert (preview["step"], preview["result"]["status"]) == ("purge", "would-delete")
    assert hdfs.exists("a/old.log")
    assert run(howdah, "retention.yaml", logs=hdfs.path(), age="50d").lines == []
    deleted = run(howdah, "retention.yaml", logs=hdfs.path())
    assert deleted.column("path") == [preview["result"]["path"]]
    assert hdfs.tree() == ["a/", "a/new.log", "old.txt"]
    howdah.ok("restore", stdin=deleted.stdout)
    assert hdfs.exists("a/old.log")


def test_xml_listing(howdah, hdfs, local):
    hdfs.populate({"in/a & b.csv": "123", "in/sub/": ""})
    run(howdah, "xml-listing.yaml", inbox=hdfs.path("in"), reports=local.url())
    report = local.read("inbox.xml")
    files = ElementTree.fromstring(report)
    assert [(each.get("name"), each.get("isDirectory")) for each in files] == [
        ("a & b.csv", "false"),
        ("sub", "true"),
    ]
    run(howdah, "xml-listing.yaml", inbox=hdfs.path("gone"), reports=local.url(), status=3)
    assert local.files() == {"inbox.xml": report}


def test_inventory(howdah, hdfs):
    hdfs.populate({"t/a": "123", "t/d/b": "45"})
    run(howdah, "inventory.yaml", tree=hdfs.path("t"), audit=hdfs.path("audit"))
    (inventory,) = hdfs.files("audit").values()
    sizes = {entry["path"]: entry["size"] for entry in map(json.loads, inventory.splitlines())}
    assert sizes == {hdfs.url("t"): 5, hdfs.url("t/a"): 3, hdfs.url("t/d"): 2, hdfs.url("t/d/b"): 2}
    run(howdah, "inventory.yaml", tree=hdfs.path("gone"), audit=hdfs.path("audit"))
    assert json.loads(hdfs.read("audit/missing.jsonl"))["path"] == hdfs.path("gone")


def test_sensors(howdah, hdfs):
    readings = [{"sensor": f"s{number % 2}", "body": str(number)} for number in range(6)]
    readings.insert(2, {"sensor": "../escape", "body": "lost?"})
    done = run(howdah, "sensors.yaml", stdin=readings, data=hdfs.path())
    assert done.column("status") == ["written"] * 7
    files = {re.sub(r"\d{8}", "DAY", name): data for name, data in hdfs.files().items()}
    failed = json.loads(files.pop("_failed/DAY.jsonl"))
    assert (failed["body"], failed["error"]["code"]) == ("lost?", "bad-input")
    assert files == {"s0/DAY.csv": b"0\n2\n4\n", "s1/DAY.csv": b"1\n3\n5\n"}


def test_database_to_hdfs(howdah, hdfs, pg, tmp_path):
    job = tmp_path / "job.yaml"
    text = (EXAMPLES / "database-to-hdfs.yaml").read_text()
    job.write_text(text.replace("postgresql://db.example.com/shop", pg.url))
    howdah.environment["SHOP_PASSWORD"] = "unused"
    pg.run("CREATE TABLE orders (id int, item text); INSERT INTO orders VALUES (1, 'a'), (2, 'b')")
    run(howdah, job, warehouse=hdfs.path())
    pg.run("INSERT INTO orders VALUES (3, 'c')")
    run(howdah, job, warehouse=hdfs.path())
    assert sorted(howdah.ok("extract", hdfs.path("orders")).text.split()) == ["1,a", "2,b", "3,c"]
    assert [json.loads(line)["rows"] for line in hdfs.read("_loads.jsonl").splitlines()] == [2, 1]
