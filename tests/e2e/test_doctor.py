"""The doctor's report on sound set-ups, and the cause that it names in broken ones."""

import socket
import time

import pytest

from harness import kms
from harness.profiles import COLLEAGUE, LOOPBACK, PROXY_HOST, STRANGER, USER
from harness.proxy import ProxiedCluster
from harness.security import NO_TICKET, by_token, new_principal
from harness.site_files import write_settings


def on(*profiles):
    return pytest.mark.parametrize("cluster", profiles, indirect=True)


@pytest.fixture
def cluster(clusters, request):
    return clusters[getattr(request, "param", "standard")]


@pytest.fixture
def port():
    """A port of our own that refuses connections; after `listen`, it takes them and is silent."""
    with socket.socket() as held:
        held.bind((LOOPBACK, 0))
        yield held


def address(port):
    return f"{LOOPBACK}:{port.getsockname()[1]}"


def of(result, check):
    return [each for each in result.lines if each["check"] == check]


def diagnosis(howdah, check, *arguments, env=None):
    """The failure that the doctor reports, as "cause => mend". No other check may fail."""
    result = howdah("doctor", *arguments, env=env, status=1, timeout=30)
    failed = [each for each in result.lines if each["status"] == "failed"]
    assert {each["check"] for each in failed} == {check}, result.text
    assert all(each["mend"] for each in result.lines if each["status"] != "ok")
    return f"{failed[0]['message']} => {failed[0]['mend']}"


# Sound set-ups.


@on("standard", "hadoop2")
def test_a_sound_cluster(howdah, hdfs, cluster):
    hdfs.write("dir/a", b"content")
    before = hdfs.oracle.list(hdfs.path(), recursive=True)
    result = howdah.ok("doctor", hdfs.path(), "-Ddfs.replication=2")
    assert set(result.column("status")) == {"ok"} and result.stderr == ""
    files = [str(cluster.conf_dir / name) for name in ("core-site.xml", "hdfs-site.xml")]
    assert [each["subject"] for each in of(result, "configuration")] == files
    settings = {
        each["subject"]: (each["message"], each["source"]) for each in of(result, "setting")
    }
    assert settings["fs.defaultFS"] == (cluster.url, files[0])
    assert settings["dfs.replication"] == ("2", "-D")
    (identity,) = of(result, "identity")
    assert (identity["subject"], identity["source"]) == (USER, "HADOOP_USER_NAME")
    assert of(result, "namenode")[0]["message"].startswith("active; simple")
    nodes = {f"{LOOPBACK}:{each.port}" for each in cluster.datanodes}
    assert {each["subject"] for each in of(result, "datanode")} == nodes
    assert hdfs.oracle.list(hdfs.path(), recursive=True) == before
    assert not hdfs.oracle.safe_mode()


@on("secure", "secure-ha")
def test_a_secured_cluster_shows_the_ticket_and_the_protection(howdah, hdfs, cluster, tmp_path):
    cache = cluster.kdc.kinit(USER, f"FILE:{tmp_path}/ticket", life=7200)
    result = howdah.ok("doctor", hdfs.write("a", b"content"), "--ticket-cache", cache)
    (ticket,) = of(result, "ticket")
    assert ticket["subject"] == cluster.kdc.principal(USER) and cache in ticket["source"]
    earliest, latest = (time.strftime("%FT%T", time.gmtime(time.time() + s)) for s in (7000, 7202))
    assert earliest < ticket["expires"] < latest
    states = sorted(each["message"].split(";")[0] for each in of(result, "namenode"))
    assert states == ["active", "standby"][: len(cluster.namenodes)]
    assert all("protection privacy" in each["message"] for each in of(result, "namenode"))
    assert "privacy with AES" in of(result, "datanode")[0]["message"]


@on("secure-ha")
def test_a_token(howdah, hdfs, oracle, tmp_path):
    variables = by_token(oracle.fetch_token(tmp_path / "tokens"))
    result = howdah.ok("doctor", hdfs.write("a", b"content"), env=variables)
    assert of(result, "token")[0]["expires"] and not of(result, "ticket")
    assert any("active; by token" in each["message"] for each in of(result, "namenode"))


@on("secure")
def test_secrets_are_masked(howdah, hdfs, oracle, tmp_path):
    token = oracle.read_tokens(oracle.fetch_token(tmp_path / "tokens"))[0]["encoded"]
    write_settings(tmp_path / "more", {"hadoop.tokens": token, "howdah.x": "${env.HIDDEN}"})
    conf = f"{howdah.environment['HADOOP_CONF_DIR']},more"
    flags = ["--conf", conf, "-Dmy.password=hunter2", "-Dmy.url=https://u:hunter2@127.0.0.1"]
    result = howdah.ok("doctor", *flags, env={"HADOOP_TOKEN": token, "HIDDEN": "hunter2"})
    assert result.column("message").count("***") == 4
    assert token not in result.text and "hunter2" not in result.text


def test_the_table(howdah):
    text = howdah("doctor", "--format=table", "-Dmy.key\x1b[2J=true", status=1).text
    assert "failed   cluster       no cluster is configured" in text
    assert "mend: give a directory" in text and "\x1b" not in text


# This machine's side.


def test_no_configuration(howdah):
    assert "no cluster is configured" in diagnosis(howdah, "cluster")


def test_a_configuration_directory_that_is_gone(howdah):
    variables = {"HADOOP_CONF_DIR": "/nonexistent"}
    assert "not a directory" in diagnosis(howdah, "configuration", env=variables)


def test_malformed_xml_still_gives_what_was_read(howdah, tmp_path):
    write_settings(tmp_path / "conf", {"fs.defaultFS": "hdfs://prod"})
    (tmp_path / "conf/hdfs-site.xml").write_text("<configuration>\n<property>\n</configuration>")
    assert "hdfs-site.xml" in diagnosis(howdah, "configuration", "--conf=conf")
    result = howdah("doctor", "--conf=conf")
    assert of(result, "configuration")[0]["subject"] == "conf/core-site.xml"
    assert of(result, "setting")[0]["message"] == "hdfs://prod"


def test_a_nameservice_without_addresses(howdah):
    found = diagnosis(howdah, "cluster", "hdfs://prod", "-Ddfs.ha.namenodes.prod=nn1,nn2")
    assert "dfs.namenode.rpc-address.prod.nn1 is not set" in found


def test_an_unknown_connection(howdah):
    assert "no connection of that name" in diagnosis(howdah, "connection", "prod:")


def test_a_token_file_that_is_gone(howdah, hdfs):
    variables = {"HADOOP_TOKEN_FILE_LOCATION": "/nonexistent"}
    assert "token file" in diagnosis(howdah, "identity", env=variables)


# NameNodes.


def test_a_namenode_that_is_down(howdah, port):
    found = diagnosis(howdah, "namenode", f"hdfs://{address(port)}")
    assert "refused" in found and "NameNode runs" in found


def test_a_namenode_that_is_silent(howdah, port):
    port.listen()
    found = diagnosis(howdah, "namenode", f"hdfs://{address(port)}", "--timeout=300ms")
    assert "no answer within 300ms" in found


def test_one_of_two_namenodes_down_is_a_warning(howdah, hdfs, cluster, port):
    flags = ["-Ddfs.ha.namenodes.ns=a,b", f"-Ddfs.namenode.rpc-address.ns.a={address(port)}"]
    flags.append(f"-Ddfs.namenode.rpc-address.ns.b={LOOPBACK}:{cluster.namenodes[0].port}")
    result = howdah.ok("doctor", "hdfs://ns", *flags)
    assert [each["status"] for each in of(result, "namenode")] == ["warning", "ok"]


def test_the_web_port(howdah, cluster):
    url = f"hdfs://{LOOPBACK}:{cluster.ports['namenode1']['http']}"
    assert "is a web port" in diagnosis(howdah, "namenode", url)


@on("secure-ha")
def test_only_standbys(howdah, hdfs, cluster):
    (standby,) = (each for each in cluster.namenodes if each is not cluster.active_namenode())
    found = diagnosis(howdah, "namenode", f"-Ddfs.ha.namenodes.secure-ha={standby.name}")
    assert "no NameNode is active" in found


@on("ha")
def test_safe_mode(howdah, hdfs, oracle):
    oracle.superuser.safe_mode("ENTER")
    try:
        assert "active, in safe mode" in diagnosis(howdah, "namenode")
        assert oracle.safe_mode()
    finally:
        oracle.superuser.safe_mode("LEAVE")


def test_a_path_that_is_missing_or_closed(howdah, hdfs):
    assert "no such file" in diagnosis(howdah, "path", hdfs.url("missing"))
    hdfs.chmod("", 0o700)
    assert "Permission denied" in diagnosis(howdah, "path", hdfs.url(), "--user", STRANGER)


# Kerberos.


@on("secure")
def test_no_ticket(howdah, hdfs):
    assert "no Kerberos ticket" in diagnosis(howdah, "ticket", env=NO_TICKET)
    (namenode,) = of(howdah("doctor", env=NO_TICKET), "namenode")
    assert "takes connections" in namenode["message"]


@on("secure")
def test_a_ticket_that_ends_soon_and_one_that_has_expired(howdah, hdfs, cluster, tmp_path):
    flag = f"--ticket-cache=FILE:{tmp_path}/ticket"
    cluster.kdc.kinit(USER, f"FILE:{tmp_path}/ticket", life=600)
    assert of(howdah.ok("doctor", flag), "ticket")[0]["status"] == "warning"
    cluster.kdc.kinit(USER, f"FILE:{tmp_path}/ticket", life=1)
    time.sleep(2)
    assert "expired at" in diagnosis(howdah, "ticket", flag)


@on("secure")
def test_another_principals_keytab(howdah, hdfs, cluster):
    flags = ["--principal", USER, "--keytab", cluster.kdc.keytab(COLLEAGUE)]
    assert "has no key for etl@" in diagnosis(howdah, "ticket", *flags)


@on("secure")
def test_an_old_keytab(howdah, hdfs, cluster):
    name = new_principal(cluster.kdc)
    cluster.kdc.admin("cpw", "-randkey", name)
    flags = ["--principal", name, "--keytab", cluster.kdc.keytab(name)]
    assert "out of date" in diagnosis(howdah, "ticket", *flags)


@on("secure")
@pytest.mark.parametrize("silent", [False, True])
def test_a_kdc_out_of_reach(howdah, hdfs, cluster, port, tmp_path, silent):
    if silent:
        port.listen()
    kdc, config = cluster.kdc, tmp_path / "krb5.conf"
    config.write_text(
        kdc.config.read_text().replace(f"{LOOPBACK}:{kdc.daemon.port}", address(port))
    )
    flags = ["--principal", USER, "--keytab", kdc.keytab(USER), "--timeout=1s"]
    assert "that the KDC runs" in diagnosis(
        howdah, "ticket", *flags, env={"KRB5_CONFIG": str(config)}
    )


@on("secure-ha")
def test_a_protection_that_the_server_lacks(howdah, hdfs):
    found = diagnosis(howdah, "namenode", "-Dhadoop.rpc.protection=integrity")
    assert "offers the protection privacy" in found and "=> set hadoop.rpc.protection" in found


@on("secure")
def test_a_simple_client_on_a_secured_cluster(howdah, cluster):
    assert "secured with Kerberos" in diagnosis(howdah, "namenode", cluster.url)


@on("secure")
def test_a_secure_client_on_a_simple_cluster(howdah, hdfs, clusters):
    assert "does not use Kerberos" in diagnosis(howdah, "namenode", clusters["standard"].url)


@on("standard", "secure")
def test_not_allowed_to_impersonate(howdah, hdfs):
    found = diagnosis(howdah, "namenode", "--proxy-user", COLLEAGUE)
    assert "not allowed to impersonate" in found and "hadoop.proxyuser" in found


# DataNodes.


@on("ha")
def test_datanodes_out_of_reach(howdah, hdfs, cluster, preset, tmp_path):
    path = hdfs.path("a")
    hdfs.write("a", b"content")
    with ProxiedCluster(cluster, tmp_path / "conf", preset) as proxied:
        variables = proxied.environment()
        assert PROXY_HOST in of(howdah.ok("doctor", path, env=variables), "datanode")[0]["subject"]
        for proxy in proxied.datanodes.values():
            proxy.hold()
        found = diagnosis(howdah, "datanode", path, "--timeout=1s", env=variables)
    assert "no answer" in found and "dfs.client.use.datanode.hostname" in found


@on("secure")
def test_datanodes_that_want_sasl(howdah, hdfs):
    url = hdfs.write("a", b"content")
    found = diagnosis(howdah, "datanode", url, "-Ddfs.data.transfer.protection=")
    assert "=> set dfs.data.transfer.protection" in found


# The KMS.


@on("secure")
def test_a_kms_that_serves(howdah, hdfs, cluster):
    (found,) = of(howdah.ok("doctor"), "kms")
    assert (found["status"], found["subject"]) == (
        "ok",
        f"http://{LOOPBACK}:{cluster.kms.port}/kms",
    )


@on("secure")
@pytest.mark.parametrize("silent", [False, True])
def test_a_kms_that_is_down(howdah, hdfs, port, silent):
    if silent:
        port.listen()
    found = diagnosis(
        howdah, "kms", *kms.using(kms.provider(port.getsockname()[1])), "--timeout=2s"
    )
    assert "that the KMS runs" in found and ("no answer" in found) == silent


@on("secure")
def test_a_token_file_without_a_token_for_the_kms(howdah, hdfs, oracle, tmp_path):
    file = oracle.fetch_token(tmp_path / "tokens")
    (own,) = (each for each in oracle.read_tokens(file) if each["kind"].startswith("HDFS"))
    variables = NO_TICKET | {"HADOOP_TOKEN": own["encoded"]}
    assert "get a token for it" in diagnosis(howdah, "kms", env=variables)
