"""The tarball's command at work, with the build out of reach. `machine` checks every run."""

import shutil
from contextlib import closing

import pytest

from harness.profiles import USER
from harness.s3_front import S3Front
from harness.security import NO_TICKET
from harness.tls import make_certificate
from tools.package.machine_paths import DEBIAN, RED_HAT
from tools.workspace import PREFIX

pytestmark = pytest.mark.release_only
secured = pytest.mark.parametrize("cluster", ["secure"], indirect=True)

ROWS = b"1,green tea\n2,coffee\n"


@pytest.fixture
def cluster(clusters, request):
    return clusters[getattr(request, "param", "standard")]


@pytest.fixture
def howdah(howdah, machine, unpacked, tmp_path):
    """Reached through a link, as from ~/bin."""
    (tmp_path / "howdah").symlink_to(unpacked / "bin/howdah")
    howdah.binary = machine.launcher(tmp_path / "howdah")
    return howdah


@pytest.fixture
def layout(machine):
    return RED_HAT if machine.root else DEBIAN


def six_operations(howdah, place):
    howdah.ok("write", place.url("raw/a.csv"), stdin=ROWS)
    assert place.read("raw/a.csv") == ROWS
    assert howdah.ok("list", place.url("raw")).column("name") == ["a.csv"]
    assert "a.csv" in howdah.ok("info", place.url("raw"), r"--file-filter=a\.csv").text
    howdah.ok("load", place.url("table"), "--compress=gzip", stdin=ROWS)
    assert howdah.ok("extract", place.url("table")).stdout == ROWS
    howdah.ok("delete", place.url("raw/a.csv"), "--permanent")
    assert not place.exists("raw/a.csv")


@pytest.mark.parametrize("cluster", ["standard", "secure"], indirect=True)
def test_the_six_operations_on_hdfs(howdah, hdfs):
    six_operations(howdah, hdfs)


@pytest.mark.parametrize(
    "store",
    ["s3", "webhdfs", *(pytest.param(name, marks=pytest.mark.full) for name in ("azure", "gcs"))],
)
def test_the_six_operations_through_a_module(howdah, request, store):
    place = request.getfixturevalue(store)
    howdah.environment |= place.environment()
    six_operations(howdah, place)


def test_each_codec_and_parquet(howdah, local):
    choices = [f"--compress={name}" for name in ("deflate", "bzip2", "snappy", "lz4", "zstd")]
    for index, choice in enumerate([*choices, "--file-format=parquet"]):
        howdah.ok("load", local.url(str(index)), choice, stdin=ROWS)
        assert ROWS not in local.files(str(index)).values()
        assert howdah.ok("extract", local.url(str(index))).stdout == ROWS


def test_lzo_is_refused_by_name(howdah, local):
    refused = howdah("load", local.url("t"), "--compress=lzop", stdin=ROWS)
    assert refused.status != 0 and "howdah-lzo.so" in refused.stderr


def test_postgresql_and_sqlite(howdah, local, pg, sqlite):
    for index, database in enumerate((pg, sqlite)):
        database.run("CREATE TABLE a (id int, item text); CREATE TABLE b (id int, item text)")
        database.run("INSERT INTO a VALUES (1, 'tea')")
        howdah.ok("load", local.url(str(index)), "--from", database.url, "--table=a")
        howdah.ok("extract", local.url(str(index)), "--to", database.url, "--table=b")
        assert database.run("SELECT * FROM b") == ["1|tea"]


def test_an_odbc_driver_of_the_machine(howdah, local, pg, tmp_path):
    for name in ("psqlodbcw.so", "libodbcinst.so.2"):
        shutil.copyfile(PREFIX / "lib" / name, tmp_path / name)
    source = pg.odbc().replace(str(PREFIX / "lib"), str(tmp_path))
    howdah.ok("load", local.url("t"), "--from", source, "--query=SELECT 'tea'::text")
    assert howdah.ok("extract", local.url("t")).stdout == b"tea\n"


def test_the_names_of_hadoops_commands(howdah, hdfs, machine, unpacked):
    hdfs.write("f", ROWS)
    for name, shell in (("hdfs", "dfs"), ("hadoop", "fs")):
        howdah.binary = machine.launcher(unpacked / "libexec/howdah" / name)
        assert howdah.ok(shell, "-cat", hdfs.path("f")).stdout == ROWS


def test_saved_connections(howdah, hdfs, cluster):
    howdah.ok("connection", "add", "prod", "--conf", cluster.conf_dir, "--user", USER)
    hdfs.write("f")
    assert howdah.ok("list", f"prod:{hdfs.path()}").column("name") == ["f"]


def test_ld_library_path_does_not_replace_its_libraries(howdah, local, tmp_path):
    for name in ("libstdc++.so.6", "libdeflate.so.0"):
        (tmp_path / name).write_text("no library")
    howdah.environment["LD_LIBRARY_PATH"] = str(tmp_path)
    six_operations(howdah, local)


# What it takes from the machine.


@secured
def test_the_machines_kerberos_plugins(howdah, hdfs, cluster, machine, layout):
    login = ["--principal", cluster.kdc.principal(USER), "--keytab", cluster.kdc.keytab(USER)]
    howdah.ok("write", hdfs.url("f"), *login, stdin=ROWS, env=NO_TICKET)
    assert hdfs.read("f") == ROWS
    folder = f"{layout.libraries}/krb5/plugins"
    assert {f"{folder}/libkrb5", f"{folder}/preauth/pkinit.so", "/etc/gss/mech"} <= machine.paths()


@secured
def test_the_machines_krb5_conf(howdah, hdfs, cluster, machine, tmp_path):
    (etc := tmp_path / "etc").mkdir()
    for name in ("hosts", "passwd", "nsswitch.conf"):
        shutil.copyfile(f"/etc/{name}", etc / name)
    cache = f"[libdefaults]\ndefault_ccache_name = {cluster.kdc.cache(USER)}\n"
    (etc / "krb5.conf").write_text(cache + cluster.kdc.config.read_text())
    machine.binds[etc] = "/etc"
    machine.launcher(tmp_path / "howdah")
    howdah.ok("write", hdfs.url("f"), stdin=ROWS, env={"KRB5_CONFIG": None, "KRB5CCNAME": None})
    assert hdfs.oracle.stat(hdfs.path("f")).owner == USER


def test_the_machines_authorities_and_openssl_settings(howdah, s3, machine, layout, tmp_path):
    s3.write("f")
    with closing(S3Front(s3.server, certificate := make_certificate(tmp_path))) as front:
        howdah.environment |= s3.server.environment(front.endpoint)
        assert "certificate" in howdah("list", s3.url(), status=1).stderr
        machine.binds[certificate] = DEBIAN.authorities
        machine.launcher(tmp_path / "howdah")
        assert howdah.ok("list", s3.url()).column("name") == ["f"]
    assert f"{layout.openssl}/openssl.cnf" in machine.paths()


def test_the_machines_database_settings(howdah, local, machine, layout):
    for source in ("postgresql://?service=howdah-absent", "odbc:Driver=howdah-absent.so"):
        refused = howdah("load", local.url("t"), "--from", source, "--table=a")
        assert refused.status != 0 and "howdah-absent" in refused.stderr
    assert {f"{layout.postgresql}/pg_service.conf", "/etc/odbcinst.ini"} <= machine.paths()
    assert any(path.startswith(f"{layout.odbc_drivers}/") for path in machine.paths())


def test_the_machines_time_zone(howdah, local, machine):
    howdah.ok("write", local.url("<date>"), stdin=ROWS, env={"TZ": None})
    assert "/etc/localtime" in machine.paths()
