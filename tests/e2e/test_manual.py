"""The manual's links lead somewhere, and its shell and Python examples run.

An example runs as it is written, but for its places: its directories move below the test's own, and
its servers become the tests'. One that still names another host fails before it runs.
"""

import os
import re
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

from harness.manual_stores import StandIns
from harness.minio import BUCKET
from harness.places import HdfsPlace
from harness.profiles import LOOPBACK, USER
from harness.pythons import python_with_data_libraries
from harness.spark import prepare_spark
from tools.workspace import ROOT, tool

PAGES = {
    str(page.relative_to(ROOT)): page.read_text()
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}

#: What marks an example that is not run here, and why.
NOT_RUN = {
    "./dev": "it builds; tests/tooling, tests/package and test_wheel.py do the same",
    "tar -xf": "tests/package unpacks the tarball",
    "def test_": "it is a test",
    "docs/migration.md": "test_migration.py runs the page as one script",
}

ORDERS = "id,year,month,total,price,placed\n1,2027,01,250,4.50,2027-01-02 07:11:00Z\n"
LOCAL_FILES = {
    "app.jsonl": '{"service": "web"}\n',
    "app.log": "started\n",
    "events.csv": "1,opened\n",
    "exports/a.csv": "1\n",
    "orders.csv": ORDERS,
    "report.csv": "1\n",
    "shop.password": "unused\n",
    "src/a.txt": "a\n",
    "t.csv": "1\n",
}
STORED_FILES = {
    **{f"backups/{number}.tar": "" for number in range(4)},
    **{f"events/dt=2020-01-0{day}/a.csv": "1\n" for day in range(1, 9)},
    "backup/shop-20200102.sql": "--\n",
    "data/a.csv": "1\n",
    "data/b.csv": "2\n",
    "data/events/a.csv": "1\n",
    "exports/": "",
    "in/a.csv": "1\n",
    "landing/orders/a.csv": ORDERS.partition("\n")[2],
    "logs/2026/a.csv": "1\n",
    "logs/a.gz": "",
    "logs/a.log": "",
    "logs/a.tmp": "",
    "logs/dt=2027-01-02/a.csv": "started\n",
    "reports/daily/a.csv": "id,total\n1,250\n",
    "staging/a.csv": "1\n",
    "tables/a.csv": "1\n",
    "warehouse/orders/a.csv": ORDERS,
}
#: In place of the above, for an example that keeps 30 partitions.
PARTITIONS = [f"warehouse/sales/dt={1990 + year}-01-01/a.csv" for year in range(31)]
TOP_DIRECTORIES = {name.partition("/")[0] for name in STORED_FILES} | {"audit", "copy"}
TABLES = """
    DROP SCHEMA IF EXISTS sales CASCADE; CREATE SCHEMA sales;
    CREATE TABLE orders (id int, year int, month text, total int, price numeric, placed text);
    CREATE TABLE events AS SELECT generate_series(1, 9) AS id;
    CREATE TABLE items AS TABLE events;
    CREATE TABLE sales AS TABLE events; CREATE TABLE sales.orders AS TABLE events;
    CREATE TABLE daily (id int PRIMARY KEY, total int); CREATE TABLE logs (line text, dt date)
"""
#: For programs that are not installed, or would not end.
STAND_INS = f"""
    is_json() {{ {sys.executable} -m json.tool "$@" >/dev/null; }}
    jq() {{ is_json --json-lines; }}
    ncdu() {{ is_json; }}
    kinit() {{ :; }}
    tail() {{ cat "$2"; }}
    pg_dump() {{ echo "-- $1"; }}
    psql() {{ {tool("psql")} -X -d "$DATABASE" "$@"; }}
    produce-json() {{ echo '[2, 2027, 2, 9, 1, null]'; }}
"""


def blocks(language):
    for page, text in PAGES.items():
        found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
        for number, block in enumerate(found, 1):
            if not any(mark == page or mark in block for mark in NOT_RUN):
                marks = [pytest.mark.full] if "pyspark" in block else []
                yield pytest.param(block, id=f"{page}-{number}", marks=marks)


class Stage:
    """Sets up what an example speaks of, and gives its `text` with the places changed."""

    def __init__(self, example, request):
        self._fixture = request.getfixturevalue
        self.howdah, self.hdfs = self._fixture("howdah"), self._fixture("hdfs")
        self.text = example
        if "keytab" in example or "keytool" in example:
            self._secure(request)
        self._add_files()
        stand_ins = StandIns(self.text, self.hdfs, request)
        self.text = stand_ins.text
        self._add_servers()
        self._add_connections()
        hosts = {urlsplit(url).hostname for url in re.findall(r"\w+://[^\s'\"]*", self.text)}
        assert hosts <= {None, LOOPBACK, BUCKET, *stand_ins.hosts}, (
            "give this example's server a stand-in"
        )

    def replace(self, pattern, new):
        self.text = re.sub(pattern, new, self.text)

    def _secure(self, request):
        """An example with a second cluster keeps the plain one as its default."""
        cluster = self._fixture("clusters")["secure"]
        self.hdfs = HdfsPlace(cluster, self.hdfs.path())
        request.addfinalizer(lambda: self.hdfs.remove(""))
        self.howdah.environment["KRB5_CONFIG"] = str(cluster.kdc.config)
        if "lab-namenode" not in self.text:
            self.howdah.use(cluster)
        self.replace(r"(~/)?etl\.keytab", str(cluster.kdc.keytab(USER)))

    def _add_files(self):
        for name, text in LOCAL_FILES.items():
            (self.howdah.cwd / name).parent.mkdir(exist_ok=True)
            (self.howdah.cwd / name).write_text(text)
        [job] = re.findall(r"```yaml\n(.*?)```", PAGES["docs/commands/run.md"], re.DOTALL)
        named = self.text + job * (".yaml" in self.text)
        loaded = tuple(re.findall(r"""howdah[ .]load[ (]"?/([\w/]+)""", named))
        if "pyspark" in named:
            self.hdfs.write("landing/orders/a.csv", "id,day\n1,2027-01-02\n")
            loaded = ("landing", "warehouse")
        if "--keep-last 30" in named:
            self.hdfs.touch(PARTITIONS)
            loaded += ("warehouse",)
        for name, text in STORED_FILES.items():
            if f"/{name.partition('/')[0]}" in named and not name.startswith(loaded):
                self.hdfs.populate({name: text})
                if name.startswith("logs/"):
                    self.hdfs.set_mtime(name, time.time() - 365 * 86400)
        top = rf"(?:(?<![\w./~])|(?<=://))/({'|'.join(TOP_DIRECTORIES)})\b"
        self.replace("shop-20270102", "shop-20200102")  # Never today's.
        self.replace(top, self.hdfs.path(r"\1"))
        for name in ("nightly.yaml", "retention.yaml"):
            (self.howdah.cwd / name).write_text(re.sub(top, self.hdfs.path(r"\1"), job))
        if "orders.csv.zst" in self.text:
            self._convert("orders.csv.zst", "--compress=zstd")
        if "orders.parquet" in self.text:
            self._convert("orders.parquet", "--header", "--file-format=parquet")

    def _convert(self, name, *options):
        table = self.howdah.cwd / f"{name}.table"
        self.howdah.ok("load", f"file:{table}", *options, stdin=ORDERS)
        next(table.glob("part-*")).rename(self.howdah.cwd / name)

    def _add_servers(self):
        self.replace("/etc/hadoop/(conf|prod)", str(self.hdfs.cluster.conf_dir))
        self.replace("hdfs://lab-namenode:8020 --user analyst", self._fixture("hdfs").cluster.url)
        self.replace("howdah://nameservice", self.hdfs.url().replace("hdfs:", "howdah:"))
        if "s3a:" in self.text:
            kept = self.howdah.environment["HADOOP_CONF_DIR"]
            self.replace(rf"s3a://(?!{BUCKET})\w+", self._fixture("s3").url())
            self.howdah.environment["HADOOP_CONF_DIR"] = kept
        if re.search("postgresql:|psql|--to ", self.text):
            database = self._fixture("pg")
            database.run(TABLES)
            self.howdah.environment["DATABASE"] = database.url
            self.replace(r"postgresql://(etl@)?db/shop", database.url)

    def _add_connections(self):
        database = self.howdah.environment.get("DATABASE")
        known = {"prod": [], "backup": []}
        known |= {"shop": [database], "warehouse": [database]} if database else {}
        for name, arguments in known.items():
            is_named = name in self.text or ".yaml" in self.text
            if is_named and f"add {name}" not in self.text:
                self.howdah.ok("connection", "add", name, *arguments)
        self.replace(r"backup:(\S+)", r"backup:\1-backup")


@pytest.mark.parametrize("example", list(blocks("sh")))
def test_a_shell_example_runs(example, request):
    stage = Stage(example, request)
    howdah = stage.howdah
    ran = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", STAND_INS + stage.text],
        env=howdah.environment | {"PATH": f"{howdah.binary.parent}:{os.defpath}"},
        cwd=howdah.cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    # A note such as "nothing matches" would mean that the example had nothing to work on.
    notes = [line for line in ran.stderr.splitlines() if line.startswith("howdah:")]
    assert (ran.returncode, notes) == (0, []), ran.stderr
    assert ran.stdout or "ln -s" in example or "| jq" in example


def run_on_spark(stage):
    python, environment = prepare_spark(stage.howdah.cwd / "spark")
    ran = subprocess.run(
        [python, "-P", "-c", stage.text],
        env=stage.howdah.environment | environment,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert ran.returncode == 0, ran.stderr[-5000:]
    assert b"".join(stage.hdfs.files("exports/items").values()).count(b"\n") == 9


@pytest.mark.release_only
@pytest.mark.parametrize("example", list(blocks("python")))
def test_a_python_example_runs(example, request, python, monkeypatch):
    stage = Stage(example, request)
    monkeypatch.chdir(stage.howdah.cwd)
    if "read_parquet" in example:
        as_parquet = ["--header", "--file-format=parquet", "--schema=total:int"]
        stage.howdah.ok("load", stage.hdfs.path("tables/orders"), *as_parquet, stdin=ORDERS)
    if "pyspark" in example:
        run_on_spark(stage)
        return
    # An installed wheel has an entry point for this.
    python("import howdah; howdah.register()\n" + stage.text, python=python_with_data_libraries())


def test_the_example_of_saved_connections_is_read(howdah, tmp_path):
    [saved] = re.findall(r"```yaml\n(.*?)```", PAGES["docs/commands/connection.md"], re.DOTALL)
    (tmp_path / "saved").write_text(saved)
    listed = howdah.ok("connection", "list", env={"HOWDAH_CONNECTIONS": str(tmp_path / "saved")})
    assert listed.column("uri") == ["hdfs://warehouse"]


def anchors(text):
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", text, flags=re.DOTALL), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_each_link_leads_to_a_file_and_a_heading():
    broken = []
    for page, text in PAGES.items():
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
            name, _, anchor = link.partition("#")
            target = (ROOT / page).parent / name if name else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
                broken.append(f"{page}: {link}")
    assert broken == []
