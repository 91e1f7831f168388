"""Each way to log in to Azure. Tokens come from a fake that every test names."""

from contextlib import closing

import pytest

from harness.azurite import ACCOUNT, KEY, Azurite, account_sas
from harness.cloud_places import AzurePlace
from harness.fake_server import json_reply
from harness.fake_tokens import FakeTokens
from harness.tls import make_certificate

HOST = f"{ACCOUNT}.blob.core.windows.net"
OAUTH = "fs.azure.account.oauth2."
SECRET = "the~client+secret"
WRONG_KEY = "d3Jvbmcga2V5IG9mIHRoZSBhY2NvdW50"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def secured(tmp_path_factory, certificate):
    with closing(Azurite(tmp_path_factory.mktemp("azurite"), certificate)) as server:
        yield server


@pytest.fixture
def azure(secured, certificate, howdah, tmp_path_factory):
    """Over HTTPS, with no credentials yet."""
    place = AzurePlace(secured, tmp_path_factory.mktemp("conf"))
    howdah.environment |= place.environment() | {"SSL_CERT_FILE": str(certificate)}
    del howdah.environment["AZURE_STORAGE_CONNECTION_STRING"]
    return place


@pytest.fixture
def tokens(certificate):
    with closing(FakeTokens(certificate)) as server:
        yield server


def flags(settings):
    return [f"-D{key}={value}" for key, value in settings.items()]


def provider(name):
    return {
        f"fs.azure.account.auth.type.{HOST}": "OAuth",
        "fs.azure.account.oauth.provider.type": f"org.apache.hadoop.fs.azurebfs.oauth2.{name}",
        OAUTH + "client.id": "app",
    }


def service_principal(tokens):
    endpoint = f"{tokens.endpoint}/tenant/oauth2/token"
    own = {OAUTH + "client.secret": SECRET, OAUTH + "client.endpoint": endpoint}
    return provider("ClientCredsTokenProvider") | own


def check_access(howdah, azure, settings=None, env=None):
    azure.touch(f"old{i}" for i in range(8))
    given = flags(settings or {})
    howdah.ok("write", azure.url("new"), *given, stdin="1", env=env)
    howdah.ok("delete", azure.url(), "--glob=old*", *given, env=env)
    assert azure.files() == {"new": b"1"}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        (f"fs.azure.account.key.{ACCOUNT}.dfs.core.windows.net", KEY),
        (f"fs.azure.sas.{{}}.{HOST}", "?" + account_sas()),
        (f"fs.azure.sas.fixed.token.{HOST}", account_sas()),
    ],
    ids=["key", "wasb-sas", "abfs-sas"],
)
def test_hadoops_keys(howdah, azure, key, value):
    check_access(howdah, azure, {key.format(azure.bucket): value})


@pytest.mark.parametrize("name", ["KEY", "SAS_TOKEN", "CONNECTION_STRING"])
def test_the_usual_variables(howdah, azure, name):
    connection = f"BlobEndpoint={azure.server.endpoint}/;SharedAccessSignature={account_sas()}"
    value = {"KEY": KEY, "SAS_TOKEN": account_sas(), "CONNECTION_STRING": connection}[name]
    check_access(howdah, azure, env={f"AZURE_STORAGE_{name}": value})


@pytest.mark.parametrize(
    "env",
    [
        {"AZURE_STORAGE_CONNECTION_STRING": f"AccountName=other;AccountKey={KEY}"},
        {"AZURE_STORAGE_ACCOUNT": "other", "AZURE_STORAGE_KEY": KEY},
    ],
)
def test_another_accounts_key_is_not_used(howdah, azure, env):
    assert "no credentials" in howdah("list", azure.url(), env=env, status=2).stderr


def test_a_service_principal_from_the_settings(howdah, azure, tokens):
    check_access(howdah, azure, service_principal(tokens))
    request = tokens.requests[0]
    assert request.path == "/tenant/oauth2/v2.0/token"
    assert request.form() == {
        "grant_type": "client_credentials",
        "client_id": "app",
        "client_secret": SECRET,
        "scope": "https://storage.azure.com/.default",
    }
    assert len(tokens.requests) <= 3  # Two runs, and a batch has a cache of its own.


@pytest.mark.parametrize("proof", ["client_secret", "client_assertion"])
def test_an_application_from_the_environment(howdah, azure, tokens, tmp_path, proof):
    (tmp_path / "token").write_text(SECRET)
    env = {"AZURE_TENANT_ID": "t", "AZURE_CLIENT_ID": "a", "AZURE_AUTHORITY_HOST": tokens.endpoint}
    if proof == "client_secret":
        env["AZURE_CLIENT_SECRET"] = SECRET
    else:
        env["AZURE_FEDERATED_TOKEN_FILE"] = str(tmp_path / "token")
    check_access(howdah, azure, env=env)
    assert tokens.requests[0].form()[proof] == SECRET


def test_a_managed_identity_at_a_configured_endpoint(howdah, azure, tokens):
    endpoint = {OAUTH + "msi.endpoint": f"{tokens.endpoint}/identity"}
    check_access(howdah, azure, provider("MsiTokenProvider") | endpoint)
    request = tokens.requests[0]
    assert request.headers["metadata"] == "true"
    assert request.query["resource"] == "https://storage.azure.com/"
    assert request.query["client_id"] == "app"


def test_a_managed_identity_that_the_environment_offers(howdah, azure, tokens):
    env = {"IDENTITY_ENDPOINT": f"{tokens.endpoint}/identity", "IDENTITY_HEADER": SECRET}
    check_access(howdah, azure, env=env)
    assert tokens.requests[0].headers["x-identity-header"] == SECRET


def test_a_busy_token_server_is_asked_again(howdah, azure, tokens):
    tokens.intercept = lambda _, serve: serve() if tokens.requests[2:] else json_reply({}, 503)
    howdah.ok("list", azure.url(), *flags(service_principal(tokens)))
    assert len(tokens.requests) == 3


def test_a_refused_secret_is_explained_and_not_shown(howdah, azure, tokens):
    refusal = {"error": "invalid_client", "error_description": f"AADSTS7000215: bad {SECRET}"}
    tokens.intercept = lambda *_: json_reply(refusal, 401)
    # From a variable, which the command line's own blotting does not know.
    settings = service_principal(tokens) | {OAUTH + "client.secret": "${env.S}"}
    result = howdah("list", azure.url(), *flags(settings), env={"S": SECRET}, status=1)
    assert "cannot get an access token: HTTP 401: AADSTS7000215" in result.stderr
    assert SECRET not in result.stderr


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("AZURE_STORAGE_KEY", WRONG_KEY, WRONG_KEY),
        ("AZURE_STORAGE_KEY", "not base64!", "not base64!"),
        ("AZURE_STORAGE_SAS_TOKEN", account_sas("rl"), account_sas("rl").rpartition("=")[2]),
        ("AZURE_STORAGE_CONNECTION_STRING", f"AccountKey={KEY}", KEY),
    ],
    ids=["wrong-key", "malformed-key", "narrow-sas", "no-account"],
)
def test_a_failed_login_shows_no_secret(howdah, azure, tmp_path, name, value, secret):
    report = tmp_path / "report"
    report.touch()
    result = howdah("write", azure.url("f"), f"--report={report}", stdin="1", env={name: value})
    assert result.status != 0
    assert secret not in result.stderr + result.text + report.read_text()
    assert azure.tree() == []


def test_a_server_that_the_machine_does_not_trust_is_refused(howdah, azure, certificate):
    env = {"SSL_CERT_FILE": None, "AZURE_STORAGE_KEY": KEY}
    assert "certificate" in howdah("list", azure.url(), env=env, status=1).stderr
    howdah.ok("list", azure.url(), f"-Dhowdah.tls.ca.file={certificate}", env=env)


@pytest.mark.parametrize(
    "settings",
    [
        {"fs.azure.account.auth.type": "Custom"},
        {f"fs.azure.account.keyprovider.{HOST}": "ShellDecryptionKeyProvider"},
        provider("UserPasswordTokenProvider"),
    ],
)
def test_a_login_that_needs_java_is_refused_by_name(howdah, azure, settings):
    result = howdah("list", azure.url(), *flags(settings))
    assert result.status != 0
    assert "fs.azure.account." in result.stderr
