"""Finding the KMS, logging in to it, and what happens when it cannot be used."""

import base64
import json
import shutil
import signal
import socket
from contextlib import ExitStack, closing

import pytest

from harness import kms
from harness.googletest import run_suite
from harness.kms_front import KmsFront
from harness.profiles import COLLEAGUE, LOOPBACK, PROXY_HOST, PROXY_USER, USER
from harness.security import by_token, download, refusal
from harness.tls import make_certificate
from tools.workspace import built_program


@pytest.fixture
def cluster(clusters, request):
    return clusters[getattr(request, "param", "secure")]


@pytest.fixture
def secret(zone):
    return zone.write("a", b"secret\n")


@pytest.fixture
def start_front(cluster):
    with ExitStack() as stack:
        yield lambda *more: stack.enter_context(closing(KmsFront(cluster.kms.port, *more)))


@pytest.fixture
def front(start_front):
    return start_front()


@pytest.fixture
def silent():
    """A port that accepts connections and never answers."""
    with socket.create_server((LOOPBACK, 0)) as server:
        server.settimeout(60)
        yield server


def test_probe(preset, cluster):
    run_suite(built_program("kms_tests", preset), "KmsProbe", cluster.environment(COLLEAGUE))


def test_the_namenode_names_the_kms_unless_it_is_ignored(howdah, secret):
    other = "jceks://file/keys"
    assert download(howdah, secret, f"-Dhadoop.security.key.provider.path={other}") == b"secret\n"
    for uri, words in ((other, "only with a KMS"), ("kms://h/kms", "form"), ("", "no KMS")):
        assert words in refusal(howdah, "extract", secret, *kms.using(uri))["message"]


def test_token_get_renew_and_cancel_cover_the_kms(howdah, zone, secret, oracle, tmp_path):
    file, copy = tmp_path / "tokens", tmp_path / "copy"
    kinds = ["HDFS_DELEGATION_TOKEN", "kms-dt"]
    assert sorted(howdah.ok("token", "get", file).column("kind")) == kinds
    assert oracle.with_tokens(file).read(zone.path("a")) == b"secret\n"
    # The file also says where the KMS is.
    assert (
        download(howdah, secret, *kms.using("jceks://file/keys"), env=by_token(file)) == b"secret\n"
    )
    renewed = howdah.ok("token", "renew", file)
    assert renewed.column("status") == ["renewed"] * 2 and all(renewed.column("expires"))
    shutil.copy(file, copy)
    assert howdah.ok("token", "cancel", file).column("status") == ["cancelled"] * 2

    # A good token for HDFS, with a revoked one for the KMS, or none.
    howdah.ok("token", "get", copy, *kms.using(""))
    howdah.ok("token", "get", file, *kms.using(""))
    for tokens, words in ((copy, "refused its token"), (file, "no token for it")):
        error = refusal(howdah, "extract", secret, env=by_token(tokens))
        assert error["code"] == "authentication" and words in error["message"]


def test_one_login_and_one_connection_serve_many_files(howdah, zone, front):
    writer = howdah.popen("write", zone.url("${name}"), "--stdin", *kms.using(front.uri))
    for name in "abcd":
        writer.send([{"name": name, "body": name}])
        assert writer.read_message()["status"] == "written"
    assert writer.finish().status == 0
    assert sum("Authorization" in each.headers for each in front.requests) == 1
    assert sum("Cookie" in each.headers for each in front.requests) == 3
    assert len({each.client_port for each in front.requests}) == 1


def test_logs_in_again_when_the_cookie_is_refused(howdah, zone, front):
    def spoil(reply):
        status, headers, body = reply
        return status, [(name, value.replace("&s=", "&s=x")) for name, value in headers], body

    front.alter = spoil
    writer = howdah.popen("write", zone.url("${name}"), "--stdin", *kms.using(front.uri))
    for name in "ab":
        writer.send([{"name": name, "body": name}])
        assert writer.read_message()["status"] == "written"
    assert sum("Authorization" in each.headers for each in front.requests) == 2


def test_a_proxy_user_has_the_rights_of_the_one_it_acts_for(howdah, cluster, secret):
    scheduler = cluster.environment(PROXY_USER)
    assert download(howdah, secret, "--proxy-user", USER, env=scheduler) == b"secret\n"
    assert refusal(howdah, "extract", secret, env=scheduler)["code"] == "permission-denied"


def test_a_server_that_is_down_is_left_for_the_next(howdah, cluster, secret):
    """Nothing listens on PROXY_HOST. The first server is chosen by chance, so it has many names."""
    hosts = ";".join([*[PROXY_HOST] * 20, LOOPBACK])
    flags = kms.using(f"kms://http@{hosts}:{cluster.kms.port}/kms")
    assert download(howdah, secret, *flags) == b"secret\n"


def test_a_server_error_is_tried_again_and_a_refusal_is_not(howdah, cluster, secret, front):
    front.alter = lambda reply: (503, [], b"") if len(front.requests) == 1 else reply
    assert download(howdah, secret, *kms.using(front.uri)) == b"secret\n"
    front.requests.clear()
    front.alter = lambda reply: reply
    refusal(howdah, "extract", secret, *kms.using(front.uri), env=cluster.environment(COLLEAGUE))
    assert len(front.requests) == 2  # The challenge, and its answer.


def test_a_token_that_one_server_refuses_is_shown_to_the_next(howdah, secret, front, tmp_path):
    file = tmp_path / "tokens"
    flags = kms.using(front.uri.replace(LOOPBACK, f"{LOOPBACK};{LOOPBACK}"))
    howdah.ok("token", "get", file, *flags)
    refused = (403, [], b"")
    front.requests.clear()
    front.alter = lambda reply: refused if len(front.requests) == 1 else reply
    assert download(howdah, secret, *flags, env=by_token(file)) == b"secret\n"
    front.requests.clear()
    front.alter = lambda reply: refused
    error = refusal(howdah, "extract", secret, *flags, env=by_token(file))
    assert "refused its token" in error["message"] and len(front.requests) == 2


def test_a_silent_server_times_out_and_leaves_no_file(howdah, zone, silent):
    flags = kms.using(kms.provider(silent.getsockname()[1]))
    flags += ["-Dhadoop.security.kms.client.timeout=200ms"]
    result = howdah("write", zone.url("a"), *flags, stdin=b"x", status=1)
    assert "KMS" in result.stderr and "timed out" in result.stderr and not zone.exists("a")


def test_waiting_for_the_kms_can_be_interrupted(howdah, zone, silent):
    flags = kms.using(kms.provider(silent.getsockname()[1]))
    flags += ["-Dhadoop.security.kms.client.timeout=1h"]
    writer = howdah.popen("load", zone.url("t"), *flags)
    writer.send("1,2\n")
    writer.process.stdin.close()
    with silent.accept()[0]:
        writer.process.send_signal(signal.SIGINT)
        assert writer.process.wait(30) != 0
    assert zone.tree() == [".Trash/"]


def with_body(body):
    return lambda reply: (*reply[:2], body) if reply[0] == 200 else reply


def without_proof(reply):
    status, headers, body = reply
    return (status, [], body) if status == 200 else reply


BAD_REPLIES = {
    "no key": with_body(b"<html>"),
    "key of 3 bytes": with_body(b'{"material": "YWJj"}'),
    "longer than": with_body(b" " * (2 << 20)),
    "did not prove": without_proof,
    "status 307": lambda _: (307, [("Location", "/elsewhere")], b""),
    "fallback-to-simple": lambda _: (401, [("WWW-Authenticate", "PseudoAuth")], b""),
}


@pytest.mark.parametrize("words", BAD_REPLIES)
def test_a_reply_without_a_good_key_gives_no_bytes(howdah, secret, front, words):
    front.alter = BAD_REPLIES[words]
    result = howdah("extract", secret, *kms.using(front.uri), status=1)
    assert words in result.stderr and result.stdout == b""
    assert all(each.path.startswith("/kms/") for each in front.requests)


def test_a_key_is_never_printed(howdah, secret, front):
    keys = []

    def lengthen(reply):
        if reply[0] != 200:
            return reply
        key = base64.urlsafe_b64decode(json.loads(reply[2])["material"] + "==")
        keys.append(base64.urlsafe_b64encode(key + b"x").decode())
        return *reply[:2], json.dumps({"material": keys[-1]}).encode()

    front.alter = lengthen
    report = howdah.cwd / "report"
    result = howdah("extract", secret, *kms.using(front.uri), "--report", report, status=1)
    assert keys and not any(key[:16] in result.stderr + report.read_text() for key in keys)


def test_tls_needs_a_trusted_certificate_for_the_host(howdah, secret, start_front, tmp_path):
    right, other = make_certificate(tmp_path), make_certificate(tmp_path, PROXY_HOST)
    flags = kms.using(start_front(right).uri)
    assert download(howdah, secret, *flags, f"-Dhowdah.tls.ca.file={right}") == b"secret\n"
    assert download(howdah, secret, *flags, env={"SSL_CERT_FILE": str(right)}) == b"secret\n"
    misnamed = [*kms.using(start_front(other).uri), f"-Dhowdah.tls.ca.file={other}"]
    for wrong in (flags, misnamed):
        error = refusal(howdah, "extract", secret, *wrong)
        assert error["code"] == "authentication" and "howdah.tls.ca.file" in error["message"]


def test_a_proxy_in_the_environment_never_sees_a_key(howdah, secret, front):
    proxy = f"http://{LOOPBACK}:{front.server_port}"
    assert download(howdah, secret, env={"http_proxy": proxy, "ALL_PROXY": proxy}) == b"secret\n"
    assert front.requests == []


def test_only_a_zone_needs_the_module(howdah, hdfs, oracle, tmp_path):
    modules = howdah.binary.parent.parent / "lib" / "howdah"
    howdah.binary = shutil.copy(howdah.binary, tmp_path / "lone-howdah")
    zone = hdfs.mkdir("z")
    oracle.create_zone(hdfs.path("z"), kms.KEY)
    howdah.ok("write", hdfs.url("plain"), stdin=b"x")
    howdah.ok("delete", hdfs.url("plain"))
    assert "howdah-http.so" in howdah("write", f"{zone}/a", stdin=b"x", status=1).stderr
    assert not hdfs.exists("z/a")
    howdah.ok("write", f"{zone}/a", stdin=b"x", env={"HOWDAH_MODULE_PATH": str(modules)})


@pytest.mark.full
@pytest.mark.parametrize("cluster", ["simple-kms"], indirect=True)
def test_simple_authentication(howdah, cluster, zone, secret):
    howdah.ok("write", secret, stdin=b"more\n")
    assert zone.read("a") == download(howdah, secret) == b"secret\nmore\n"
    scheduler = cluster.environment(PROXY_USER)
    assert download(howdah, secret, "--proxy-user", USER, env=scheduler) == b"secret\nmore\n"
    denied = refusal(howdah, "extract", secret, env=cluster.environment(COLLEAGUE))
    assert denied["code"] == "permission-denied"
