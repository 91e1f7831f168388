"""WebHDFS and HttpFS with Kerberos, TLS and delegation tokens."""

import pytest

from harness.profiles import PROXY_USER, USER
from harness.security import NO_TICKET, by_token, download, noise
from harness.tls import make_certificate


@pytest.fixture(params=["secured_webhdfs", pytest.param("secured_httpfs", marks=pytest.mark.full)])
def web(request, howdah):
    return request.getfixturevalue(request.param)


def test_a_ticket_serves_reads_writes_and_deletes(howdah, web):
    data = noise(3 << 20)
    howdah.ok("write", web.url("a+b"), "--mode=create", stdin=data)
    howdah.ok("write", web.url("a+b"), stdin=b"end")
    assert web.oracle.stat(web.path("a+b")).owner == USER
    assert web.read("a+b") == download(howdah, web.url("a+b")) == data + b"end"
    assert howdah.ok("delete", web.url("a+b")).column("status") == ["trashed"]
    assert "token" in howdah("list", web.url(), env=NO_TICKET, status=1).stderr


def test_the_certificate_must_be_trusted(howdah, web, tmp_path):
    other = {"SSL_CERT_FILE": str(make_certificate(tmp_path))}
    for env in (other, {"SSL_CERT_FILE": None}):
        assert "howdah.tls.ca.file" in howdah("list", web.url(), env=env, status=1).stderr
    howdah.ok("list", web.url(), f"-Dhowdah.tls.ca.file={web.certificate}", env=other)


def test_a_proxy_user(howdah, web):
    scheduler = web.cluster.environment(PROXY_USER)
    howdah.ok("write", web.url("f"), "--proxy-user", USER, stdin=b"1", env=scheduler)
    assert web.oracle.stat(web.path("f")).owner == USER


def test_a_token_is_fetched_used_renewed_and_cancelled(howdah, web, tmp_path):
    file = tmp_path / "tokens"
    howdah.ok("token", "get", file, "--cluster", web.url())
    (token,) = web.oracle.read_tokens(file)
    assert token["kind"] == "SWEBHDFS delegation"
    howdah.ok("write", web.url("f"), stdin=b"data", env=by_token(file))
    assert download(howdah, web.url("f"), env=by_token(file)) == b"data"
    given = [f"-Dhowdah.webhdfs.token={token['encoded']}"]
    assert howdah.ok("list", web.url(), *given, env=NO_TICKET).column("owner") == [USER]
    assert howdah.ok("token", "renew", file).column("status") == ["renewed"]
    assert howdah.ok("token", "cancel", file).column("status") == ["cancelled"]
    refused = howdah("list", web.url(), *given, env=NO_TICKET, status=1)
    assert token["encoded"] not in refused.stderr


def test_a_nameservices_rpc_token_serves_too(howdah, secured_webhdfs, tmp_path):
    web = secured_webhdfs
    web.write("f", "data")
    token = by_token(web.oracle.fetch_token(tmp_path / "tokens"))
    assert download(howdah, web.url("f"), env=token) == b"data"


def test_the_namenode_issues_one_token_for_many_transfers(howdah, secured_webhdfs, tmp_path):
    web = secured_webhdfs

    def issued():
        result = howdah.ok("token", "get", tmp_path / "tokens", "--cluster", web.url())
        return result.column("sequence")[0]

    before = issued()
    running = howdah.popen("write", web.url("<counter>"), "--lines", "--mode=create")
    for _ in range(5):
        running.send("line\n")
        assert running.read_message()["status"] == "written"
    assert running.finish().status == 0
    assert issued() == before + 2


def test_a_secure_client_is_never_an_open_servers_anonymous_user(howdah, webhdfs, clusters):
    secure = clusters["secure-ha"].environment()
    assert "does not offer Kerberos" in howdah("list", webhdfs.url(), env=secure, status=1).stderr
    allowed = "-Dipc.client.fallback-to-simple-auth-allowed=true"
    howdah.ok("write", webhdfs.url("f"), allowed, stdin=b"1", env=secure)
    assert webhdfs.oracle.stat(webhdfs.path("f")).owner == USER
