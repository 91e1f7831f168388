"""What S3's reference allows, and other servers do, that MinIO cannot be made to."""

import json
import random
import subprocess
import urllib.parse
from dataclasses import replace

import pytest

from harness.fake_server import Reply
from harness.isolation import NO_LOOK_UPS
from harness.minio import BUCKET
from harness.s3_front import first, is_commit, s3_error
from tools.workspace import tool

LARGE = random.Random(2).randbytes(9 << 20)


def pass_over(front, header, method=None):
    """Lets a request through on a condition that does not hold. The signature covers the header."""

    def intercept(request, serve):
        reply = serve()
        if reply.status != 412 or header not in request.headers:
            return reply
        if method not in (None, request.method):
            return reply
        body = b"<CompleteMultipartUploadResult><ETag>1</ETag></CompleteMultipartUploadResult>"
        return Reply(200, body, {"ETag": '"1"'})

    front.intercept = intercept


@pytest.mark.parametrize(
    ("header", "method", "command", "body"),
    [
        ("if-none-match", None, ["write", "new", "--mode=create"], b"1\n"),
        ("if-none-match", None, ["load", "t"], b"1\n"),
        ("if-none-match", "POST", ["write", "new", "--mode=create"], LARGE),
        ("if-match", None, ["write", "old"], b"1\n"),
    ],
    ids=["create", "load", "create in parts", "append"],
)
def test_a_server_that_passes_over_a_condition_is_refused(
    howdah, s3, s3_front, header, method, command, body
):
    s3.write("old", "0\n")
    pass_over(s3_front, header, method)
    arguments = [command[0], s3.url(command[1]), *command[2:]]
    refused = howdah(*arguments, stdin=body)
    assert refused.status != 0 and header in refused.stderr.lower()
    assert s3.files() == {"old": b"0\n"}
    howdah.ok(*arguments, "-Dhowdah.s3.check.conditions=false", stdin=body)


def test_conditions_are_tested_once_and_never_inside_a_lock(howdah, s3, s3_front):
    howdah.ok("load", s3.url("t"), "--append", stdin="1\n")
    trials = {each.path for each in s3_front.requests if ".condition." in each.path}
    assert 1 <= len(trials) <= 3 and not any(".howdah-commit/" in path for path in trials)
    assert not any("_COPYING_" in name for name in s3.files())


def test_an_identity_that_may_write_only_its_own_key_still_can(howdah, s3, s3_front):
    s3_front.intercept = lambda request, serve: (
        s3_error(403, "AccessDenied") if "_COPYING_" in request.path else serve()
    )
    howdah.ok("write", s3.url("f"), "--mode=create", stdin="x")
    assert s3.files() == {"f": b"x"}


@pytest.mark.parametrize(
    "reply",
    [
        Reply(200, b"  \n <Error><Code>InternalError</Code></Error>"),
        Reply(200, b"  \n "),
        s3_error(409, "ConditionalRequestConflict"),
    ],
    ids=["error in a success", "blanks alone", "conflict"],
)
def test_an_upload_that_did_not_complete_is_no_success(howdah, s3, s3_front, reply):
    s3.write("f", LARGE)
    s3_front.intercept = first(1, is_commit, lambda _: reply)
    howdah.ok("write", s3.url("f"), stdin="more")
    assert s3.read("f") == LARGE + b"more"
    started = [each for each in s3_front.requests if "uploads" in each.query]
    assert sum(each.path.endswith("/f") for each in started) == (2 if reply.status == 409 else 1)


def test_a_page_that_is_no_answer_to_a_batch_deletes_nothing(howdah, s3, s3_front):
    s3.touch(f"f{number}" for number in range(40))
    s3_front.intercept = lambda request, serve: (
        Reply(200, b"<html>Sign in</html>") if request.method == "POST" else serve()
    )
    lines = howdah("delete", s3.url(), "--glob=f*").lines
    kept = {line["path"] for line in lines if line["status"] != "deleted"}
    assert kept == {s3.url(name) for name in s3.files()}


@pytest.mark.parametrize(
    ("header", "value", "cause"),
    [("Etag", '"other"', "replaced"), ("Content-Range", "bytes 1-4/5", "another range")],
)
def test_another_version_or_range_is_not_taken(howdah, s3, s3_front, header, value, cause):
    s3.write("f", "data")

    def alter(serve):
        reply = serve()
        return replace(reply, headers=reply.headers | {header: value})

    s3_front.intercept = first(1, lambda request: "range" in request.headers, alter)
    result = howdah("extract", s3.url("f"), status=1)
    assert cause in result.stderr and result.text == ""


def test_an_oversized_reply_is_refused(howdah, s3, s3_front):
    s3_front.intercept = lambda _request, _serve: Reply(200, b"<a/>" * (3 << 20))
    assert "longer than" in howdah("list", s3.url(), status=1).stderr


def test_a_copy_inside_a_bucket_stays_there(howdah, s3, s3_front):
    s3.write("from/a & <b>+%", data := LARGE[: 2 << 20])
    howdah.ok("copy", s3.url("from"), s3.url("to"))
    assert s3.files("to") == {"a & <b>+%": data}
    # Amazon copies no range of so small an object.
    assert not any(name.endswith("range") for each in s3_front.requests for name in each.headers)
    howdah.ok("copy", s3.url("to"), s3.url("moved"), "--move")
    assert s3.files("moved") == s3.files("from") and s3.files("to") == {}


def test_keys_with_markup_are_deleted_in_a_batch(howdah, s3):
    s3.touch(f"{number}&amp;<Key>]]>" for number in range(40))
    howdah.ok("delete", s3.url(), "--glob=*")
    assert s3.files() == {}


@pytest.mark.parametrize("path_style", [True, False])
def test_a_proxy_gets_the_buckets_address(howdah, s3, s3_front, path_style):
    proxy = urllib.parse.urlsplit(s3_front.endpoint)
    endpoint = f"localhost:{s3.server.port}"
    given = {"endpoint": f"http://{endpoint}", "path.style.access": str(path_style).lower()}
    given |= {"proxy.host": proxy.hostname, "proxy.port": proxy.port}
    s3_front.intercept = lambda _request, _serve: s3_error(403, "AccessDenied")
    flags = [f"-Dfs.s3a.{key}={value}" for key, value in given.items()]
    howdah("list", s3.url(), *flags, status=1)
    address = f"http://{endpoint}/{BUCKET}" if path_style else f"http://{BUCKET}.{endpoint}/"
    assert s3_front.requests[0].path == address


@pytest.mark.parametrize("start", [b"1", LARGE], ids=["rewrite", "part copy"])
def test_an_append_keeps_the_objects_properties(howdah, s3, tmp_path, start):
    def rclone(*arguments):
        variables = NO_LOOK_UPS | s3.server.rclone_environment("lake") | {"HOME": str(tmp_path)}
        command = [tool("rclone"), "--metadata", *arguments, f"lake:{BUCKET}/{s3.key('f')}"]
        return subprocess.run(command, env=variables, check=True, capture_output=True).stdout

    given = {"content-type": "text/csv", "cache-control": "no-store", "source": "the  crm"}
    (tmp_path / "f").write_bytes(start)
    rclone("copyto", *(f"--metadata-set={k}={v}" for k, v in given.items()), tmp_path / "f")
    tags = b"<TagSet><Tag><Key>keep for</Key><Value>7 + 1</Value></Tag></TagSet>"
    s3.server.request(
        "PUT", f"{BUCKET}/{s3.key('f')}", {"tagging": ""}, b"<Tagging>%b</Tagging>" % tags
    )
    howdah.ok("write", s3.url("f"), stdin="2")
    assert s3.read("f") == start + b"2"
    assert json.loads(rclone("lsjson"))[0]["Metadata"].items() >= given.items()
    assert tags in s3.server.request("GET", f"{BUCKET}/{s3.key('f')}", {"tagging": ""})
