"""Who howdah is on a secured cluster, and what it says when it cannot log in."""

import base64
import shutil
import time
import uuid

import pytest

from harness.kcm import kcm_daemon
from harness.profiles import COLLEAGUE, PROXY_USER, STRANGER, USER
from harness.security import (
    NO_TICKET,
    by_token,
    download,
    new_principal,
    refusal,
    requests_to,
    skew_clock,
    who_writes,
)

on_ha = pytest.mark.parametrize("cluster", ["secure-ha"], indirect=True)


@pytest.fixture
def cluster(clusters, request):
    return clusters[getattr(request, "param", "secure")]


@pytest.fixture
def kdc(cluster):
    return cluster.kdc


def keytab_flags(kdc, name):
    return ["--principal", kdc.principal(name), "--keytab", kdc.keytab(name)]


# Ticket caches.


@pytest.mark.parametrize("form", ["{dir}/t", "FILE:{dir}/t", "DIR:{dir}", "KEYRING:session:{id}"])
def test_each_type_of_ticket_cache(howdah, hdfs, kdc, tmp_path, form):
    cache = kdc.kinit(COLLEAGUE, form.format(dir=tmp_path, id=uuid.uuid4().hex), life=600)
    try:
        assert who_writes(howdah, hdfs, env={"KRB5CCNAME": cache}) == COLLEAGUE
        assert who_writes(howdah, hdfs, "--ticket-cache", cache) == COLLEAGUE
    finally:
        kdc.run("kdestroy", "-A", cache=cache)


@pytest.mark.full
def test_a_kcm_ticket_cache(howdah, hdfs, kdc, tmp_path_factory):
    with kcm_daemon(tmp_path_factory.mktemp("kcm")) as config:
        kdc.config = f"{config}:{kdc.config}"
        variables = {"KRB5_CONFIG": kdc.config, "KRB5CCNAME": kdc.kinit(COLLEAGUE, "KCM:")}
        assert who_writes(howdah, hdfs, env=variables) == COLLEAGUE


def test_the_default_cache_of_krb5_conf(howdah, hdfs, kdc, tmp_path):
    config = tmp_path / "krb5.conf"
    config.write_text(f"[libdefaults]\ndefault_ccache_name = {kdc.cache(COLLEAGUE)}\n")
    variables = {"KRB5_CONFIG": f"{config}:{kdc.config}", "KRB5CCNAME": None}
    assert who_writes(howdah, hdfs, env=variables) == COLLEAGUE


def test_a_collection_gives_its_primary_ticket(howdah, hdfs, kdc, tmp_path):
    cache = f"DIR:{tmp_path}"
    for name in (COLLEAGUE, STRANGER):
        kdc.kinit(name, cache)
    assert who_writes(howdah, hdfs, env={"KRB5CCNAME": cache}) == STRANGER
    assert who_writes(howdah, hdfs, "--ticket-cache", cache, "--principal", COLLEAGUE) == COLLEAGUE
    assert "not of etl@" in cause(howdah, hdfs, "--ticket-cache", cache, "--principal", USER)
    kdc.run("kswitch", "-p", COLLEAGUE, cache=cache)
    assert who_writes(howdah, hdfs, env={"KRB5CCNAME": cache}) == COLLEAGUE


def test_hadoop_user_name_does_not_change_who_a_ticket_is(howdah, hdfs):
    variables = {"HADOOP_USER_NAME": COLLEAGUE}
    assert who_writes(howdah, hdfs, env=variables) == USER
    relative = hdfs.path().removeprefix(f"/user/{USER}/")
    assert howdah.ok("list", relative, env=variables).column("owner") == [USER]
    assert "--proxy-user" in cause(howdah, hdfs, "--user", COLLEAGUE)


# Keytabs and passwords.


@pytest.mark.parametrize("with_realm", [True, False])
def test_a_keytab_wins_over_the_ticket_and_leaves_no_trace(howdah, hdfs, kdc, tmp_path, with_realm):
    cache = tmp_path / "ticket"
    kdc.kinit(USER, str(cache))
    before = cache.read_bytes()
    name = kdc.principal(COLLEAGUE) if with_realm else COLLEAGUE
    flags = ["--principal", name, "--keytab", kdc.keytab(COLLEAGUE)]
    assert who_writes(howdah, hdfs, *flags, env={"KRB5CCNAME": str(cache)}) == COLLEAGUE
    assert cache.read_bytes() == before


def test_a_keytab_wins_over_a_token(howdah, hdfs, kdc, oracle, tmp_path):
    variables = by_token(oracle.fetch_token(tmp_path / "tokens"))
    assert who_writes(howdah, hdfs, *keytab_flags(kdc, COLLEAGUE), env=variables) == COLLEAGUE


@pytest.mark.parametrize("form", ["{}", "{}\n", "{}\r\n", "\ufeff{}\r\n"])
def test_a_password_file(howdah, hdfs, kdc, tmp_path, form):
    (tmp_path / "password").write_bytes(form.format(kdc.password(COLLEAGUE)).encode())
    flags = ["--principal", COLLEAGUE, "--password-file", "password"]
    assert who_writes(howdah, hdfs, *flags, env=NO_TICKET) == COLLEAGUE


@pytest.mark.parametrize("form", ["etl-{}", "etl/{}.example.com"])
def test_auth_to_local_gives_the_home_and_the_trash(howdah, hdfs, kdc, form):
    name = form.format(uuid.uuid4().hex)
    kdc.add_principal(name)
    relative = hdfs.path("a").removeprefix(f"/user/{USER}/")
    howdah.ok("write", relative, *keytab_flags(kdc, name), stdin=b"content")
    howdah.ok("delete", relative, *keytab_flags(kdc, name))
    assert hdfs.oracle.read(hdfs.trash("a")) == b"content"


def test_a_token_gives_its_owners_home(howdah, hdfs, oracle, tmp_path):
    hdfs.write("a")
    variables = by_token(oracle.fetch_token(tmp_path / "tokens"))
    howdah.ok("delete", hdfs.path("a").removeprefix(f"/user/{USER}/"), env=variables)
    assert oracle.stat(hdfs.trash("a"))


# Tokens from elsewhere.


@pytest.mark.parametrize("cluster", ["secure", "secure-ha"], indirect=True)
@pytest.mark.parametrize("form", ["writable", "protobuf"])
def test_a_token_file_wins_over_the_ticket(howdah, hdfs, oracle, tmp_path, form):
    file = oracle.as_user(COLLEAGUE).fetch_token(tmp_path / "tokens", form=form)
    assert who_writes(howdah, hdfs, env={"HADOOP_TOKEN_FILE_LOCATION": str(file)}) == COLLEAGUE


def test_the_other_sources_of_tokens(howdah, hdfs, oracle, tmp_path):
    file = oracle.as_user(COLLEAGUE).fetch_token(tmp_path / "tokens")
    encoded = oracle.read_tokens(file)[0]["encoded"]
    assert who_writes(howdah, hdfs, env={"HADOOP_TOKEN": encoded}) == COLLEAGUE
    assert who_writes(howdah, hdfs, f"-Dhadoop.tokens={encoded}") == COLLEAGUE
    assert who_writes(howdah, hdfs, f"-Dhadoop.token.files={file}") == COLLEAGUE


def test_another_clusters_token_is_not_used(howdah, hdfs, clusters, tmp_path):
    file = clusters["secure-ha"].oracle.as_user(COLLEAGUE).fetch_token(tmp_path / "tokens")
    assert who_writes(howdah, hdfs, env={"HADOOP_TOKEN_FILE_LOCATION": str(file)}) == USER


@on_ha
def test_a_token_and_a_ticket_follow_a_failover(howdah, hdfs, cluster, oracle, tmp_path):
    variables = {"ticket": {}, "token": by_token(oracle.fetch_token(tmp_path / "tokens"))}
    writers = [howdah.popen("write", hdfs.url(k), "--lines", env=v) for k, v in variables.items()]
    for writer in writers:
        writer.send("before\n")
        writer.read_message()
    cluster.fail_over()
    for writer in writers:
        result = writer.finish("after\n")
        assert result.status == 0, result.stderr
    assert hdfs.files() == dict.fromkeys(variables, b"before\nafter\n")


# Acting for someone else.


def test_a_proxy_user(howdah, hdfs, cluster, kdc):
    ticket = cluster.environment(PROXY_USER)
    assert who_writes(howdah, hdfs, "--proxy-user", USER, env=ticket) == USER
    assert who_writes(howdah, hdfs, env={**ticket, "HADOOP_PROXY_USER": USER}) == USER
    flags = [*keytab_flags(kdc, PROXY_USER), "--proxy-user", USER]
    relative = hdfs.path("a").removeprefix(f"/user/{USER}/")
    with hdfs.oracle.open(hdfs.path("a")) as stream:
        stream.write(b"content")
        assert download(howdah, relative, *flags, env=NO_TICKET) == b"content"


def test_a_token_never_stands_in_for_the_proxy_user(howdah, hdfs, cluster, oracle, tmp_path):
    """A token is its owner and no one else, so using it would act as the wrong user."""
    file = oracle.as_user(PROXY_USER).fetch_token(tmp_path / "tokens")
    variables = cluster.environment(PROXY_USER) | {"HADOOP_TOKEN_FILE_LOCATION": str(file)}
    assert who_writes(howdah, hdfs, "--proxy-user", USER, env=variables) == USER


# Who the server is.

PRINCIPAL = "dfs.namenode.kerberos.principal"


@pytest.mark.parametrize(
    "settings",
    [
        {".pattern": ""},
        {".pattern": "", "": "nn/localhost@SECURE.TEST"},
        {".pattern": "{nn,hdfs}/*@SECURE.TEST", "": "other/_HOST@SECURE.TEST"},
    ],
)
def test_an_expected_server_principal(howdah, hdfs, settings):
    howdah.ok("list", hdfs.url(), *(f"-D{PRINCIPAL}{k}={v}" for k, v in settings.items()))


@on_ha
@pytest.mark.parametrize(
    "settings",
    [{".pattern": "hdfs/*@SECURE-HA.TEST"}, {".pattern": "", "": "hdfs/_HOST@SECURE-HA.TEST"}],
)
def test_an_unexpected_server_principal(howdah, hdfs, kdc, settings):
    name = new_principal(kdc)
    flags = [f"-D{PRINCIPAL}{k}={v}" for k, v in settings.items()]
    message = refusal(howdah, "list", hdfs.url(), *keytab_flags(kdc, name), *flags)["message"]
    assert kdc.principal("nn/localhost") in message and PRINCIPAL in message
    assert requests_to(kdc, "TGS_REQ", name) == 0


def test_no_fall_back_to_simple_authentication_unless_allowed(howdah, hdfs, clusters):
    key = "ipc.client.fallback-to-simple-auth-allowed"
    plain = clusters["standard"]
    path = f"/tmp/{uuid.uuid4().hex}"
    assert key in refusal(howdah, "write", plain.url + path)["message"]
    assert not plain.oracle.stat(path)

    source = hdfs.write("a", b"content")
    howdah.ok("write", plain.url + path, "--body-from", source, f"-D{key}=true")
    assert (plain.oracle.read(path), plain.oracle.stat(path).owner) == (b"content", USER)
    assert download(howdah, plain.url + path, f"-D{key}=true") == b"content"
    plain.oracle.delete(path)


def test_a_client_that_is_not_configured_for_kerberos(howdah, hdfs):
    flags = ["-Dhadoop.security.authentication=simple"]
    message = refusal(howdah, "list", hdfs.url(), *flags)["message"]
    assert "Kerberos" in message and "HADOOP_CONF_DIR" in message


# Failures, on the cluster where a client could mistake one for a reason to fail over.


def cause(howdah, hdfs, *flags, env=None):
    error = refusal(howdah, "list", hdfs.url(), *flags, env=env)
    assert error["category"] in ("access", "usage"), error
    return error["message"]


@on_ha
def test_no_ticket(howdah, hdfs):
    message = cause(howdah, hdfs, env=NO_TICKET)
    assert "no Kerberos ticket" in message and "/nonexistent/ticket" in message
    assert "kinit" in message


@on_ha
def test_an_expired_ticket(howdah, hdfs, kdc, tmp_path):
    cache = kdc.kinit(USER, f"FILE:{tmp_path}/ticket", life=1)
    time.sleep(2)
    message = cause(howdah, hdfs, env={"KRB5CCNAME": cache})
    assert "expired" in message and "kinit" in message


@on_ha
@pytest.mark.parametrize("noticed_by", ["kdc", "namenode"])
def test_clock_skew(howdah, hdfs, kdc, tmp_path, noticed_by):
    cache = kdc.kinit(USER, f"FILE:{tmp_path}/ticket")
    if noticed_by == "namenode":
        kdc.run("kvno", "nn/localhost", cache=cache)
    skew_clock(tmp_path / "ticket", 900)
    assert "clock" in cause(howdah, hdfs, env={"KRB5CCNAME": cache})


@on_ha
def test_wrong_keytabs(howdah, hdfs, kdc, tmp_path):
    name = new_principal(kdc)

    def cause_with(keytab):
        message = cause(howdah, hdfs, "--principal", name, "--keytab", keytab)
        assert str(keytab) in message
        return message

    assert "No such file" in cause_with(tmp_path / "missing")
    assert "not a keytab" in cause_with(shutil.copy(kdc.config, tmp_path))
    assert kdc.principal(COLLEAGUE) in cause_with(kdc.keytab(COLLEAGUE))
    kdc.admin("cpw", "-randkey", name)
    assert "out of date" in cause_with(kdc.keytab(name))


@on_ha
def test_a_wrong_password_is_tried_once_and_never_printed(howdah, hdfs, kdc, tmp_path):
    """Each further try would bring the account nearer to being locked."""
    name = new_principal(kdc)
    (tmp_path / "password").write_text("not-the-pass-91c2\n")
    flags = ["--principal", name, "--password-file", "password"]
    message = cause(howdah, hdfs, *flags)
    assert "password" in message and "not-the-pass" not in (tmp_path / "report.json").read_text()

    messages = [{"path": hdfs.url()}] * 5
    result = howdah("list", "--stdin", "--on-error=continue", *flags, stdin=messages, status=1)
    assert result.column("status") == ["failed"] * 5
    assert "not-the-pass" not in result.text + result.stderr
    log = kdc.daemon.log.read_text()
    assert log.count(f"PREAUTH_FAILED: {kdc.principal(name)}") == 2


@on_ha
def test_a_principal_that_the_kdc_does_not_know(howdah, hdfs, kdc):
    name = new_principal(kdc)
    kdc.admin("delprinc", "-force", name)
    message = cause(howdah, hdfs, *keytab_flags(kdc, name))
    assert kdc.principal(name) in message and "not know" in message


@on_ha
def test_a_kdc_that_is_down(howdah, hdfs, kdc):
    kdc.daemon.kill()
    try:
        message = cause(howdah, hdfs, *keytab_flags(kdc, USER))
    finally:
        hdfs.cluster.heal()
    assert "KDC" in message and kdc.realm in message


@on_ha
def test_not_allowed_to_impersonate(howdah, hdfs, cluster):
    message = cause(howdah, hdfs, "--proxy-user", COLLEAGUE, env=cluster.environment(PROXY_USER))
    assert "impersonate" in message and "hadoop.proxyuser" in message


@on_ha
def test_a_stale_token_that_hides_a_ticket(howdah, hdfs, oracle, tmp_path):
    file = oracle.fetch_token(tmp_path / "tokens")
    oracle.cancel_tokens(file)
    message = cause(howdah, hdfs, env={"HADOOP_TOKEN_FILE_LOCATION": str(file)})
    assert str(file) in message and "ticket" in message


@pytest.mark.parametrize("content", [None, b"", b"HDTS\0\x01", b"HDTS\x07", b"some text"])
def test_a_broken_token_file_is_not_passed_over(howdah, hdfs, tmp_path, content):
    file = tmp_path / "tokens"
    if content is not None:
        file.write_bytes(content)
    assert str(file) in cause(howdah, hdfs, env={"HADOOP_TOKEN_FILE_LOCATION": str(file)})


def test_a_forged_token_is_refused_and_never_printed(howdah, hdfs, oracle, tmp_path):
    encoded = oracle.read_tokens(oracle.fetch_token(tmp_path / "tokens"))[0]["encoded"]
    token = bytearray(base64.urlsafe_b64decode(encoded + "=="))
    token[token[0] + 2] ^= 1  # The first byte of the password.
    forged = base64.urlsafe_b64encode(token).decode().rstrip("=")
    for text in (forged, forged[:60]):
        assert "token" in cause(howdah, hdfs, env={"HADOOP_TOKEN": text}).lower()
        assert text[:40] not in (tmp_path / "report.json").read_text()


@pytest.mark.parametrize(
    "flags",
    [
        ["--principal", "etl", "--keytab", "k", "--password-file", "p"],
        ["--principal", "etl", "--keytab", "k", "--ticket-cache", "t"],
    ],
)
def test_identity_flags_that_do_not_go_together(howdah, hdfs, flags):
    assert flags[-2] in howdah("list", hdfs.url(), *flags, status=2).stderr


# Runs that outlive their credentials.


def write_slowly(howdah, hdfs, seconds, *flags, env=None, meanwhile=lambda: None):
    """Keeps a file open, with a new block and so a new NameNode connection for every line."""
    quick = ["-Dipc.client.connection.maxidletime=100", "-Ddfs.blocksize=512"]
    line = "x" * 511 + "\n"
    writer = howdah.popen("write", hdfs.url("a"), "--lines", *quick, *flags, env=env)
    for _ in range(2 * seconds):
        writer.send(line)
        result = writer.read_message()
        assert result["status"] == "written", result["error"]["message"]
        meanwhile()
        time.sleep(0.5)
    assert writer.finish().status == 0
    assert hdfs.read("a") == line.encode() * 2 * seconds


@on_ha
def test_a_write_outlives_its_ticket_and_its_block_tokens(howdah, hdfs, cluster, kdc):
    name = new_principal(kdc, max_life=3)
    with cluster.block_token_lifetime(2):
        write_slowly(howdah, hdfs, 6, *keytab_flags(kdc, name), env=NO_TICKET)
    assert requests_to(kdc, "AS_REQ", name) >= 2


@pytest.mark.full
def test_a_password_logs_in_again(howdah, hdfs, kdc, tmp_path):
    name = new_principal(kdc, max_life=3)
    (tmp_path / "password").write_text(kdc.password(name))
    write_slowly(howdah, hdfs, 5, "--principal", name, "--password-file=password", env=NO_TICKET)
    assert requests_to(kdc, "AS_REQ", name) >= 2


@pytest.mark.full
def test_a_renewable_ticket_is_renewed(howdah, hdfs, kdc, tmp_path):
    cache = kdc.kinit(USER, f"FILE:{tmp_path}/ticket", life=4, renewable=600)
    write_slowly(howdah, hdfs, 5, env={"KRB5CCNAME": cache})


@pytest.mark.full
def test_a_cache_that_kinit_refills_is_read_again(howdah, hdfs, kdc, tmp_path):
    def refill():
        return kdc.kinit(USER, f"FILE:{tmp_path}/ticket", life=3)

    write_slowly(howdah, hdfs, 5, env={"KRB5CCNAME": refill()}, meanwhile=refill)


def test_a_run_never_becomes_someone_else(howdah, hdfs, kdc, tmp_path):
    hdfs.chmod("", 0o777)
    cache = kdc.kinit(USER, f"FILE:{tmp_path}/ticket", life=2)
    flags = ["--stdin", "-Dipc.client.connection.maxidletime=100"]
    writer = howdah.popen("write", hdfs.url("${name}"), *flags, env={"KRB5CCNAME": cache})
    writer.send([{"name": "first", "body": "x"}])
    assert writer.read_message()["status"] == "written"
    kdc.kinit(COLLEAGUE, cache)
    time.sleep(2.5)
    result = writer.finish([{"name": "second", "body": "x"}])
    assert result.status == 1 and kdc.principal(COLLEAGUE) in result.stderr
    assert not hdfs.exists("second")
