"""What is particular to Google Cloud Storage, on a fake."""

import gzip
import json
import random
import signal
import subprocess
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from harness.fake_gcs import GcsObject, refusal
from harness.fake_server import Reply, json_reply
from harness.fake_tokens import FakeTokens
from harness.waiting import wait_until
from tools.workspace import tool

MIB = 1 << 20
NO_TYPE = "-Dfs.gs.auth.type="


def download(howdah, url, **options):
    target = f"file:{howdah.cwd}/copy"
    return howdah(
        "write", target, "--stdin", "--mode=create", f"--body-from={url}", stdin=[{}], **options
    )


def is_compose(request):
    return request.path.endswith("/compose")


@pytest.mark.parametrize("mebibytes", [17, pytest.param(33 * 8 + 1, marks=pytest.mark.full)])
def test_a_large_file_is_composed_and_leaves_no_parts(howdah, gcs, mebibytes):
    data = b"".join(random.Random(i).randbytes(MIB) for i in range(mebibytes))
    howdah.ok("write", gcs.url("f"), "--mode=create", stdin=data)
    assert gcs.tree() == ["f"]
    assert gcs.objects[gcs.key("f")].components == mebibytes // 8 + 1
    download(howdah, gcs.url("f"), status=0)
    assert (howdah.cwd / "copy").read_bytes() == data


def test_an_append_sends_only_its_own_bytes_and_keeps_the_properties(howdah, gcs):
    given = {"contentType": "text/csv", "metadata": {"source": "crm"}}
    given |= {"kmsKeyName": "k/cryptoKeyVersions/1", "customTime": "2026-01-02T03:04:05Z"}
    gcs.objects[gcs.key("log")] = GcsObject(b"1\n", given)
    howdah.ok("write", gcs.url("log"), stdin="2\n")
    assert gcs.files() == {"log": b"1\n2\n"}
    assert not any(request.query.get("alt") == "media" for request in gcs.server.requests)
    kept = gcs.objects[gcs.key("log")].properties
    assert (kept["contentType"], kept["metadata"]["source"]) == ("text/csv", "crm")
    assert (kept["kmsKeyName"], kept["customTime"]) == (given["kmsKeyName"], given["customTime"])
    posts = [each for each in gcs.server.requests if each.method == "POST"]
    assert [each.query["kmsKeyName"] for each in posts] == ["k", "k"]


def test_a_customers_own_key_is_refused(howdah, gcs):
    refused = howdah("write", gcs.url("f"), "-Dfs.gs.encryption.key=a2V5", stdin="1")
    assert "fs.gs.encryption.key" in refused.stderr and gcs.files() == {}


def test_the_pauses_that_the_service_asks_for_count_against_the_patience(howdah, gcs):
    gcs.server.intercept = lambda *_: Reply(429, b"", {"Retry-After": "60"})
    run = howdah.popen("list", gcs.url(), "-Dhowdah.object.throttle.patience=200ms")
    assert run.finish(timeout=30).status == 1
    assert len(gcs.server.requests) == 2


def test_any_server_error_may_hide_a_success(howdah, gcs):
    gcs.server.intercept = lambda request, serve: (
        serve() and Reply(520) if request.method == "POST" else serve()
    )
    howdah.ok("write", gcs.url("f"), "--mode=create", stdin="1")
    assert gcs.files() == {"f": b"1"}


@pytest.mark.parametrize("fault", ["rival", "removed", "throttled", "reply-lost", "forbidden"])
def test_whatever_befalls_a_compose_nothing_is_lost_doubled_or_left(howdah, gcs, fault):
    struck = threading.Event()

    def strike(request, serve):
        if not is_compose(request) or struck.is_set():
            return serve()
        struck.set()
        if fault in ("throttled", "forbidden"):
            return refusal(429 if fault == "throttled" else 403, fault, "Not now.")
        if fault == "rival":
            gcs.write("log", "1\nrival\n")
        if fault == "removed":
            gcs.remove("log")
        reply = serve()
        return None if fault == "reply-lost" else reply

    gcs.write("log", "1\n")
    gcs.server.intercept = strike
    howdah("write", gcs.url("log"), stdin="2\n", status=1 if fault == "forbidden" else 0)
    expected = {"rival": b"1\nrival\n2\n", "removed": b"2\n", "forbidden": b"1\n"}
    assert gcs.files() == {"log": expected.get(fault, b"1\n2\n")}


def test_an_interrupted_upload_removes_its_parts(howdah, gcs):
    running = howdah.popen("write", gcs.url("f"), "--mode=create")
    running.send(bytes(17 * MIB))
    wait_until(lambda: len(gcs.tree()) == 2, "two parts")
    running.process.send_signal(signal.SIGINT)
    running.process.wait(10)
    assert gcs.tree() == []


def test_the_parts_of_a_killed_copy_go_with_the_next(howdah, gcs):
    (howdah.cwd / "d").mkdir()
    (howdah.cwd / "d" / "f").write_bytes(data := bytes(9 * MIB))
    gcs.server.intercept = lambda request, serve: (
        running.process.kill() if is_compose(request) else serve()
    )
    running = howdah.popen("copy", "./d", gcs.url())
    assert running.finish().status == -signal.SIGKILL and len(gcs.tree()) == 2
    gcs.server.intercept = lambda _, serve: serve()
    howdah.ok("copy", "./d", gcs.url())
    assert gcs.files() == {"f": data}


def test_an_oversized_reply_is_refused(howdah, gcs):
    gcs.server.intercept = lambda *_: Reply(200, b" " * (17 * MIB))
    assert "longer than" in howdah("list", gcs.url(), status=1).stderr


def test_a_silent_server_does_not_hold_up_an_interrupt(howdah, gcs):
    released = threading.Event()
    gcs.server.intercept = lambda *_: released.wait(60) and None
    running = howdah.popen("list", gcs.url())
    wait_until(lambda: gcs.server.requests, "a request")
    running.process.send_signal(signal.SIGINT)
    assert running.finish(timeout=10).status in (130, -signal.SIGINT)
    released.set()


def test_bytes_that_are_damaged_on_the_way_up_are_not_stored(howdah, gcs):
    def damage(request, serve):
        if b"good" not in request.body:
            return serve()
        return gcs.server.answer(replace(request, body=request.body.replace(b"good", b"evil")))

    gcs.server.intercept = damage
    assert "crc32c" in howdah("write", gcs.url("f"), stdin="good", status=1).stderr
    assert gcs.tree() == []


@pytest.mark.parametrize(("size", "has_hash"), [(10, True), (10, False), (40 * MIB, True)])
def test_bytes_that_are_damaged_on_the_way_down_are_noticed(howdah, gcs, size, has_hash):
    def damage(request, serve):
        reply = serve()
        if request.headers.get("range", "").startswith("bytes=0-"):
            reply.body = b"\1" + reply.body[1:]
        if not has_hash:
            reply.headers.pop("x-goog-hash", None)
        return reply

    gcs.write("f", bytes(size))
    gcs.server.intercept = damage
    assert "CRC32C" in download(howdah, gcs.url("f"), status=1).stderr
    assert not (howdah.cwd / "copy").exists()


def test_an_object_marked_as_gzip_is_read_as_it_is_stored(howdah, gcs):
    gcs.objects[gcs.key("a.gz")] = GcsObject(gzip.compress(b"1\n"), {"contentEncoding": "gzip"})
    assert howdah.ok("extract", gcs.url("a.gz")).text == "1\n"


def test_the_emulator_variable_needs_no_credentials(howdah, gcs):
    gcs.write("f")
    # Were the variable passed over, the run would end for lack of credentials.
    env = {"STORAGE_EMULATOR_HOST": gcs.server.endpoint.removeprefix("http://")}
    listed = howdah.ok("list", gcs.url(), NO_TYPE, "-Dfs.gs.storage.root.url=", env=env)
    assert listed.column("name") == ["f"]


def test_without_credentials_no_server_is_asked(howdah, gcs):
    assert "no credentials" in howdah("list", gcs.url(), NO_TYPE, status=2).stderr
    assert gcs.server.requests == []


@pytest.fixture
def tokens(gcs):
    """The only server whose token `gcs` takes."""
    with closing(FakeTokens()) as server:
        gcs.server.tokens.add(server.token)
        yield server


@pytest.fixture(scope="module")
def private_key():
    command = [tool("openssl"), "genpkey", "-algorithm", "RSA"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def key_file(tmp_path, tokens, private_key):
    """Makes a file of this type whose tokens come from `tokens`."""

    def make(kind):
        (tmp_path / "subject").write_text("the-subject")
        url = f"{tokens.endpoint}/token"
        fields = {
            "service_account": {"client_email": "etl@example.test", "private_key": private_key},
            "authorized_user": {"client_id": "i", "client_secret": "s", "refresh_token": "r"},
            "external_account": {
                "audience": "//pool",
                "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
                "token_url": url,
                "credential_source": {"file": str(tmp_path / "subject")},
            },
        }[kind]
        (tmp_path / "key.json").write_text(json.dumps({"type": kind, "token_uri": url, **fields}))
        return str(tmp_path / "key.json")

    return make


@pytest.mark.parametrize(
    ("kind", "grant"),
    [
        ("service_account", "jwt-bearer"),
        ("authorized_user", "refresh_token"),
        ("external_account", "token-exchange"),
    ],
)
def test_each_kind_of_credentials_file_gets_one_token(howdah, gcs, tokens, key_file, kind, grant):
    env = {"GOOGLE_APPLICATION_CREDENTIALS": key_file(kind)}
    howdah.ok("write", gcs.url("f"), NO_TYPE, stdin="1", env=env)
    [request] = tokens.requests
    assert request.form()["grant_type"].endswith(grant)


def test_a_saved_connection_takes_hadoops_keys(howdah, gcs, tokens, key_file):
    gcs.write("f")
    flags = [NO_TYPE, f"-Dfs.gs.storage.root.url={gcs.server.endpoint}"]
    flags += [f"-Dgoogle.cloud.auth.service.account.json.keyfile={key_file('service_account')}"]
    howdah.ok("connection", "add", "lake", f"gs://{gcs.bucket}", *flags)
    assert howdah.ok("list", f"lake:{gcs.path()}").column("path") == [f"lake:{gcs.path('f')}"]


def test_a_users_refresh_token_from_the_settings(howdah, gcs, tokens):
    settings = {"type": "USER_CREDENTIALS", "client.id": "i", "client.secret": "s"}
    flags = [f"-Dfs.gs.auth.{key}={value}" for key, value in settings.items()]
    flags += ["-Dfs.gs.auth.refresh.token=r&1", f"-Dfs.gs.token.server.url={tokens.endpoint}/t"]
    howdah.ok("list", gcs.url(), *flags)
    assert tokens.requests[0].form()["refresh_token"] == "r&1"


def test_the_machines_account_at_a_named_metadata_server(howdah, gcs, tokens):
    env = {"GCE_METADATA_ROOT": tokens.endpoint.removeprefix("http://")}
    howdah.ok("list", gcs.url(), "-Dfs.gs.auth.type=COMPUTE_ENGINE", env=env)
    assert tokens.requests[-1].path.endswith("/service-accounts/default/token")
    assert tokens.requests[-1].headers["metadata-flavor"] == "Google"


@pytest.mark.parametrize("status", [200, 400])
def test_a_token_in_an_odd_reply_is_not_shown(howdah, gcs, tokens, key_file, status):
    tokens.intercept = lambda *_: json_reply({"access_token": tokens.token}, status)
    env = {"GOOGLE_APPLICATION_CREDENTIALS": key_file("service_account")}
    result = howdah("list", gcs.url(), NO_TYPE, env=env, status=1)
    assert "cannot get an access token" in result.stderr
    assert tokens.token not in result.stderr


def test_a_damaged_key_file_is_named_and_not_shown(howdah, gcs, tmp_path):
    (tmp_path / "key.json").write_text('{"type": "service_account", "private_key": "hush')
    env = {"GOOGLE_APPLICATION_CREDENTIALS": str(tmp_path / "key.json")}
    result = howdah("list", gcs.url(), NO_TYPE, env=env, status=2)
    assert "key.json" in result.stderr
    assert "hush" not in result.stderr
