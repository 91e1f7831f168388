"""A secret goes only to the server that it is meant for. Every server here refuses everything."""

from contextlib import ExitStack, closing

import pytest

from harness.azurite import KEY, account_sas
from harness.fake_adl import FakeAdl
from harness.fake_server import FakeServer, Reply, json_reply
from harness.tls import make_certificate

PASSWORD = "-Dhowdah.webhdfs.password=${env.SECRET}"
MEND = "howdah.webhdfs.login.servers"


class Listener(FakeServer):
    def serve(self, request):
        return json_reply({"access_token": "t0k"}) if request.path == "/token" else Reply(403)

    @property
    def address(self):
        return self.endpoint.partition("://")[2]

    @property
    def url(self):
        return f"webhdfs://{self.address}/f"

    def got_a_secret(self):
        assert self.requests
        return any("authorization" in each.headers for each in self.requests)


@pytest.fixture
def listen(howdah):
    howdah.environment["SECRET"] = "s3cr3t"
    with ExitStack() as stack:
        yield lambda *certificate: stack.enter_context(closing(Listener(*certificate)))


@pytest.mark.parametrize("secret", ["password", "oauth.token", "token", "oauth2"])
def test_a_copy_between_two_servers_is_refused_before_either_is_asked(howdah, listen, secret):
    a, b, issuer = listen(), listen(), listen()
    oauth = {"enabled": "true", "refresh.url": f"{issuer.endpoint}/token"}
    oauth |= {"client.id": "app", "credential": "s3cr3t"}
    flags = [f"-Ddfs.webhdfs.oauth2.{key}={value}" for key, value in oauth.items()]
    if secret != "oauth2":
        flags = [f"-Dhowdah.webhdfs.{secret}=s3cr3t"]
    assert MEND in howdah("copy", a.url, b.url, *flags, status=2).stderr
    assert a.requests + b.requests + issuer.requests == []


def test_a_server_that_is_named_later_counts_from_the_start(howdah, listen, tmp_path):
    a, b = listen(), listen()
    job = tmp_path / "job.yaml"
    job.write_text(f"""
steps:
  - {{name: find, list: {{path: "{a.url}"}}}}
  - {{name: put, from: find, write: {{path: "{b.url}/${{name}}"}}}}
""")
    links = [f"-Dfs.viewfs.mounttable.t.link./{n}={each.url}" for n, each in enumerate((a, b))]
    for arguments in (
        ["delete", a.url, b.url],
        ["write", b.url, "--body-from", a.url],
        ["dfs", PASSWORD, "-ls", a.url, b.url],
        ["run", job],
        ["list", "viewfs://t/0", *links],
    ):
        result = howdah(*arguments, *([] if PASSWORD in arguments else [PASSWORD]))
        assert result.status != 0 and MEND in result.stderr + result.text, arguments
        assert a.requests + b.requests == [], arguments


def test_the_list_of_servers_decides(howdah, listen):
    a, b = listen(), listen()
    howdah("delete", a.url, b.url, PASSWORD, f"-D{MEND}={b.address}", status=1)
    assert b.got_a_secret() and not a.got_a_secret()


def test_the_default_file_systems_secret_goes_to_no_other(howdah, listen):
    a, b = listen(), listen()
    flags = [PASSWORD, f"--fs=webhdfs://{a.address}"]
    assert MEND in howdah("list", b.url, *flags, status=2).stderr
    howdah("list", "/f", *flags, status=1)
    assert a.got_a_secret() and b.requests == []


def test_a_saved_connection_has_its_own_secret_or_competes_for_the_runs(howdah, listen):
    own, bare, plain = listen(), listen(), listen()
    howdah.ok("connection", "add", "own", f"webhdfs://{own.address}", PASSWORD)
    howdah.ok("connection", "add", "bare", f"webhdfs://{bare.address}")
    given = "-Dhowdah.webhdfs.password=another"
    assert MEND in howdah("delete", "bare:/f", plain.url, given).stderr
    assert bare.requests + plain.requests == []
    howdah("delete", "own:/f", plain.url, given, status=1)
    howdah("list", "bare:/f", given, status=1)
    sent = [each.requests[0].headers["authorization"] for each in (own, bare, plain)]
    assert sent[0] != sent[1] == sent[2]


def test_an_azure_login_goes_to_a_foreign_host_only_if_a_setting_names_it(howdah, listen, tmp_path):
    server = listen(certificate := make_certificate(tmp_path))
    url = f"wasbs://logs@{server.address}/f"
    env = {"AZURE_STORAGE_SAS_TOKEN": account_sas(), "SSL_CERT_FILE": str(certificate)}
    mend = f"howdah.azure.account={server.address}"
    assert mend in howdah("list", url, env=env, status=2).stderr
    assert server.requests == []
    howdah("list", url, "-D", mend, env=env, status=1)
    assert "sig" in server.requests[0].query


def test_two_azure_accounts_share_no_sas_and_no_endpoint(howdah, listen):
    a, b = listen(), listen()
    copy = ["copy", "wasbs://logs@a/f", "wasbs://logs@b/f"]
    own = [f"-Dhowdah.azure.endpoint.a={a.endpoint}", f"-Dhowdah.azure.endpoint.b={b.endpoint}"]
    sas = f"-Dfs.azure.sas.fixed.token={account_sas()}"
    assert "fs.azure.sas.fixed.token.ACCOUNT" in howdah(*copy, *own, sas, status=2).stderr
    shared = [f"-Dhowdah.azure.endpoint={a.endpoint}", f"-Dfs.azure.account.key={KEY}"]
    assert "howdah.azure.endpoint.ACCOUNT" in howdah(*copy, *shared, status=2).stderr
    assert a.requests + b.requests == []


def test_a_run_cannot_send_a_connections_azure_login_elsewhere(howdah, listen):
    a, b = listen(), listen()
    saved = [f"-Dhowdah.azure.endpoint={a.endpoint}", "-Dfs.azure.sas.fixed.token=${env.SECRET}"]
    howdah.ok("connection", "add", "lake", "wasbs://logs@a", *saved)
    howdah("list", "lake:/f", f"-Dhowdah.azure.endpoint.a={b.endpoint}", status=1)
    assert a.requests and b.requests == []


def test_two_adl_accounts_share_no_endpoint(howdah):
    with closing(FakeAdl()) as server:
        flags = [f"-D{key}={value}" for key, value in server.settings().items()]
        refused = howdah("copy", "adl://one/f", "adl://two/f", *flags, status=2)
    assert "fs.adl.account.two.endpoint" in refused.stderr


def test_a_bucket_with_its_own_keys_gets_no_other_session_token(howdah, listen):
    server = listen()
    own = {"endpoint": server.endpoint, "access.key": "own", "secret.key": "own"}
    flags = [f"-Dfs.s3a.bucket.lab.{key}={value}" for key, value in own.items()]
    flags += ["-Dfs.s3a.path.style.access=true", "-Dfs.s3a.endpoint.region=us-east-1"]
    howdah("list", "s3a://lab/", *flags, "-Dfs.s3a.session.token=s3cr3t", status=1)
    assert "x-amz-security-token" not in server.requests[0].headers
