"""WebHDFS through a gateway, which also loses replies and alters them."""

import json
import signal
import urllib.parse
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from harness.fake_server import Reply, json_reply, page_reply
from harness.profiles import USER
from harness.s3_front import lose_reply
from harness.security import download, noise
from harness.tls import make_certificate
from harness.waiting import wait_until
from harness.web_gateway import PASSWORD, PREFIX, Gateway
from harness.web_places import web_address

FLAGS = [f"-Dhowdah.webhdfs.prefix={PREFIX}", "-Dhowdah.webhdfs.password=${env.KNOX}"]


@pytest.fixture
def gateways(howdah, hdfs):
    howdah.environment["KNOX"] = PASSWORD
    with ExitStack() as stack:
        address = web_address(hdfs.cluster)
        yield lambda *certificate: stack.enter_context(closing(Gateway(address, *certificate)))


@pytest.fixture
def gateway(gateways):
    return gateways()


@pytest.fixture
def at(gateway, hdfs):
    return lambda name="": gateway.origin + hdfs.path(name)


def strike(gateway, chosen, fault):
    """Has `fault(serve)` answer the first request that is `chosen`."""
    struck = []

    def intercept(request, serve):
        if struck or not chosen(request):
            return serve()
        struck.append(request)
        return fault(serve)

    gateway.intercept = intercept
    return struck


def lose_request(_):
    return None


def cut_in_half(serve):
    reply = serve()
    headers = {"Content-Length": str(len(reply.body)), "Connection": "close"}
    return Reply(reply.status, reply.body[: len(reply.body) // 2], headers)


def has_body(request):
    return bool(request.body)


def as_httpfs(gateway, before_rename=lambda request: None):
    """Makes RENAME pass over its options."""

    def intercept(request, serve):
        if request.query.pop("renameoptions", None) != "UNKNOWN" and "destination" in request.query:
            before_rename(request)
        return serve()

    gateway.intercept = intercept


def test_a_saved_connection_over_tls(howdah, hdfs, gateways, tmp_path):
    gateway = gateways(certificate := make_certificate(tmp_path))
    trust = f"-Dhowdah.tls.ca.file={certificate}"
    howdah.ok("connection", "add", "knox", gateway.origin, "--user", USER, trust, *FLAGS)
    url = f"knox:{hdfs.path('a+b')}"
    howdah.ok("write", url, "--mode=create", stdin=(data := noise(2 << 20)))
    assert howdah.ok("list", url).column("path") == [url]
    assert hdfs.read("a+b") == download(howdah, url) == data
    assert all("user.name" not in request.query for request in gateway.requests)
    refused = howdah("list", url, env={"KNOX": "wrong-7f3a"}, status=1)
    assert "401" in refused.stderr and "7f3a" not in refused.stderr


@pytest.mark.parametrize("fetched", [False, True])
def test_a_bearer_token_is_given_or_fetched(howdah, hdfs, gateway, at, fetched):
    def with_token_endpoint(request, serve):
        if request.path != "/token":
            return serve()
        return json_reply({"access_token": request.form()["client_secret"], "expires_in": 60})

    gateway.is_open, gateway.intercept = True, with_token_endpoint
    url = f"{gateway.endpoint}/token"
    oauth = {"enabled": "true", "refresh.url": url, "client.id": "app", "credential": "t0k"}
    fetching = [f"-Ddfs.webhdfs.oauth2.{key}={value}" for key, value in oauth.items()]
    flags = fetching if fetched else ["-Dhowdah.webhdfs.oauth.token=t0k"]
    howdah.ok("write", at("f"), FLAGS[0], *flags, stdin=b"data")
    proofs = [each.headers.get("authorization") for each in gateway.requests]
    assert hdfs.read("f") == b"data" and set(proofs[fetched:]) == {"Bearer t0k"}


def test_a_wrong_prefix_is_not_a_missing_file(howdah, at):
    assert "howdah.webhdfs.prefix" in howdah("list", at(), FLAGS[1], status=1).stderr


def test_a_password_never_crosses_a_network_in_the_clear(howdah, gateway, at):
    # The same gateway, by an address that howdah does not know for this machine's.
    refused = howdah("list", at().replace("127.0.0.1", "[::ffff:7f00:1]"), *FLAGS, status=2)
    assert "in the clear" in refused.stderr and gateway.requests == []


def test_another_origin_gets_no_credentials(howdah, hdfs, gateway, gateways, at):
    gateway.data_gateway = datanode = gateways()
    datanode.is_open = True
    howdah.ok("write", at("f"), *FLAGS, stdin=b"data")
    assert download(howdah, at("f"), *FLAGS) == b"data"
    assert datanode.requests
    assert not any({"authorization", "cookie"} & each.headers.keys() for each in datanode.requests)


def test_a_redirect_never_gives_up_tls(howdah, hdfs, gateways, tmp_path):
    gateway = gateways(certificate := make_certificate(tmp_path))
    gateway.data_gateway = datanode = gateways()
    url, trust = gateway.origin + hdfs.path("f"), {"SSL_CERT_FILE": str(certificate)}
    assert "no TLS" in howdah("write", url, *FLAGS, stdin=b"1", env=trust, status=1).stderr
    assert datanode.requests == [] and hdfs.tree() == []


def test_names_that_a_server_decodes_twice_are_refused(howdah, hdfs, gateway, at):
    def twice(request, _):
        path = urllib.parse.unquote_plus(urllib.parse.unquote(request.path))
        return gateway.serve(replace(request, path=urllib.parse.quote(path)))

    hdfs.populate({"a+b": "", "a b": "", "%41": "", "A": "", "a;b": ""})
    gateway.intercept = twice
    for name in ("a+b", "%41"):
        result = howdah("delete", at(name), "--permanent", *FLAGS)
        assert result.status != 0 and "misreads" in result.stderr + result.text
    howdah.ok("delete", at("a;b"), "--permanent", *FLAGS)
    assert hdfs.tree() == ["%41", "A", "a b", "a+b"]


@pytest.mark.parametrize("op", ["DELETE", "RENAME"])
def test_a_lost_change_is_settled_or_unknown_and_never_repeated(howdah, hdfs, gateway, at, op):
    def chosen(request):
        return request.query["op"] == op and hdfs.path() in request.path

    flags = [*FLAGS, *(["--permanent"] if op == "DELETE" else [])]
    for fault, status in ((lose_reply, 0), (lose_request, 1)):
        hdfs.write("f")
        gateway.requests.clear()
        strike(gateway, chosen, fault)
        (line,) = howdah("delete", at("f"), *flags, status=status).lines
        assert (line["status"] == "outcome-unknown") == hdfs.exists("f") == bool(status)
        assert len([*filter(chosen, gateway.requests)]) == 1


def fail_at_close(serve):
    serve()
    return json_reply({"RemoteException": {"exception": "RetriableException"}}, 403)


@pytest.mark.parametrize("fault", [lose_reply, fail_at_close])
def test_an_append_is_never_sent_twice(howdah, hdfs, gateway, at, fault):
    hdfs.write("log", "0\n")
    strike(gateway, has_body, fault)
    howdah.ok("write", at("log"), *FLAGS, stdin=b"1\n")
    assert hdfs.read("log") == b"0\n1\n"


def test_a_lost_append_is_not_mistaken_for_the_one_before_it(howdah, hdfs, gateway, at):
    hdfs.write("log", "1\n")
    strike(gateway, has_body, lose_request)
    assert "may have been" in howdah("write", at("log"), *FLAGS, stdin=b"1\n", status=1).stderr
    assert hdfs.read("log") == b"1\n"


@pytest.mark.parametrize("fault", [lose_reply, lose_request])
def test_a_new_file_is_whole_or_absent(howdah, hdfs, gateway, at, fault):
    strike(gateway, has_body, fault)
    howdah.ok("write", at("small"), "--mode=create", *FLAGS, stdin=b"data")
    strike(gateway, has_body, fault)
    howdah("write", at("large"), "--mode=create", *FLAGS, stdin=noise(2 << 20), status=1)
    assert hdfs.files() == {"small": b"data"}
    assert all(
        "SYNC_BLOCK" in each.query.get("createflag", "SYNC_BLOCK") for each in gateway.requests
    )


def test_a_read_goes_on_where_it_was_cut(howdah, hdfs, gateway, at):
    hdfs.write("f", data := noise(100_000))
    strike(gateway, gateway.carries_data, cut_in_half)
    assert download(howdah, at("f"), *FLAGS) == data
    assert [each.query.get("offset") for each in gateway.ops("OPEN")] == ["0", None, "50000", None]


@pytest.mark.parametrize("has_inodes", [True, False])
def test_two_versions_are_never_spliced(howdah, hdfs, gateway, at, has_inodes):
    def intercept(request, serve):
        if ".inodes" in request.path and not has_inodes:
            return json_reply({"RemoteException": {"exception": "FileNotFoundException"}}, 404)
        if not gateway.carries_data(request) or hdfs.read("f").startswith(b"new"):
            return serve()
        reply = cut_in_half(serve)
        hdfs.write("f", "new\n" * 1000)
        return reply

    hdfs.write("f", "old\n" * 1000)
    gateway.intercept = intercept
    result = howdah("extract", at("f"), *FLAGS, status=1)
    assert "replaced" in result.stderr and "new" not in result.text


def test_a_plain_rename_never_leaves_a_file_inside_a_rivals_directory(howdah, hdfs, gateway, at):
    as_httpfs(gateway, lambda _: hdfs.mkdir("f"))
    howdah("write", at("f"), "--mode=create", *FLAGS, stdin=b"data", status=1)
    assert hdfs.tree() == ["f/"]


def test_a_plain_replacement_that_fails_puts_the_old_file_back(howdah, hdfs, gateway, at):
    def remove_source(request):
        if "COPYING" in request.path:
            hdfs.oracle.delete(request.path.partition("/v1")[2])

    hdfs.write("f", "old")
    as_httpfs(gateway, remove_source)
    howdah("write", at("f"), "--mode=overwrite", *FLAGS, stdin=b"new", status=1)
    assert hdfs.files() == {"f": b"old"}


def test_a_whole_listing_that_stops_short_is_an_error(howdah, hdfs, gateway, at):
    def old_server(request, serve):
        if request.query["op"] == "LISTSTATUS_BATCH":
            return json_reply({"RemoteException": {"exception": "IllegalArgumentException"}}, 400)
        reply = serve()
        return (
            replace(reply, body=reply.body[:-9]) if request.query["op"] == "LISTSTATUS" else reply
        )

    hdfs.touch(["a", "b"])
    gateway.intercept = old_server
    assert "cut short" in howdah("list", at(), *FLAGS, status=1).stderr


def test_silence_has_a_deadline_and_retries_count(howdah, hdfs, gateway, at, tmp_path):
    quick = [*FLAGS, "-Ddfs.webhdfs.socket.read-timeout=300ms", "--report", tmp_path / "report"]
    with gateway.lock:
        howdah("list", at(), *quick, "--retries=1", "--retry-interval=1ms", status=1)
    assert json.loads((tmp_path / "report").read_text())["error"]["code"] == "timeout"
    assert len(gateway.requests) == 2


def test_a_signal_ends_the_wait_for_a_silent_server(howdah, gateway, at):
    with gateway.lock:
        running = howdah.popen("list", at(), *FLAGS, "-Ddfs.webhdfs.socket.read-timeout=1h")
        wait_until(lambda: bool(gateway.requests), "a request")
        running.process.send_signal(signal.SIGINT)
        assert running.process.wait(30) == 128 + signal.SIGINT


@pytest.mark.parametrize("new", ["new", "longer", "1"])
def test_a_small_file_that_is_replaced_comes_down_as_one_version(howdah, hdfs, gateway, at, new):
    hdfs.write("d/f", "old")
    strike(gateway, gateway.carries_data, lambda serve: (hdfs.write("d/f", new), serve())[1])
    result = howdah("copy", at("d"), "./d", *FLAGS)
    copies = [file.read_text() for file in (howdah.cwd / "d").iterdir()]
    assert (result.status, copies) in ((0, [new]), (1, []))


@pytest.mark.parametrize("op", ["GETFILESTATUS", "LISTSTATUS_BATCH"])
def test_an_oversized_reply_is_refused(howdah, hdfs, gateway, at, op):
    strike(
        gateway, lambda request: request.query["op"] == op, lambda _: Reply(200, b"[" * (9 << 20))
    )
    assert "longer than" in howdah("copy", at(), "./d", *FLAGS, status=1).stderr


def page(*status_and_size):
    return lambda _: page_reply(*status_and_size)


@pytest.mark.parametrize("size", [20, (1 << 20) + 1, 9 << 20])
def test_an_error_page_of_any_size_counts_by_its_status(howdah, hdfs, gateway, at, size):
    hdfs.write("f")
    strike(gateway, lambda request: request.query["op"] == "DELETE", page(502, size))
    (line,) = howdah("delete", at("f"), "--permanent", *FLAGS, status=1).lines
    assert line["status"] == "outcome-unknown" and "502" in line["error"]["message"]


def test_half_a_refusal_is_a_lost_connection(howdah, gateway, at):
    struck = strike(gateway, lambda request: request.path.endswith("/none"), cut_in_half)
    howdah("list", at("none"), *FLAGS, "--retries=1", "--retry-interval=1ms", status=3)
    assert struck


def test_a_page_that_says_ok_is_not_the_start_of_a_file(howdah, hdfs, gateway, at):
    hdfs.write("f", noise(1 << 20))
    strike(gateway, gateway.carries_data, page(200))
    result = howdah("dfs", *FLAGS, "-cat", at("f"), status=1)
    assert "web page" in result.stderr and result.text == ""


def test_a_page_that_says_ok_is_no_proof_of_a_rename(howdah, hdfs, gateway, at):
    hdfs.write("f")
    strike(gateway, lambda request: hdfs.path() in request.query.get("destination", ""), page(200))
    (line,) = howdah("delete", at("f"), *FLAGS, status=1).lines
    assert line["status"] == "outcome-unknown" and hdfs.exists("f")


def test_a_page_that_says_ok_is_no_proof_of_an_append(howdah, hdfs, gateway, at):
    hdfs.write("log", "0\n")
    strike(gateway, has_body, page(200))
    assert "may have been" in howdah("write", at("log"), *FLAGS, stdin=b"1\n", status=1).stderr
    assert hdfs.read("log") == b"0\n"
