"""S3 on MinIO: settings and credentials, markers, rclone, and faults through a front."""

import json
import random
import signal
import subprocess
import threading
import time
from contextlib import closing

import pytest

from harness.fake_server import Reply
from harness.isolation import NO_LOOK_UPS
from harness.minio import ACCESS_KEY, BUCKET, SECRET_KEY
from harness.s3_front import S3Front, first, is_commit, lose_reply, s3_error
from harness.tls import make_certificate
from harness.waiting import wait_until
from tools.workspace import tool

NO_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}
LARGE = random.Random(1).randbytes(17 << 20)


@pytest.fixture
def front(howdah, s3_front):
    return s3_front


def settings(**values):
    return [f"-D{key.replace('_', '.')}={value}" for key, value in values.items()]


def test_hadoops_keys_win_and_a_buckets_own_win_over_those(howdah, s3):
    s3.write("f")
    wrong = settings(fs_s3a_access_key=ACCESS_KEY, fs_s3a_secret_key="hunter2")
    refused = howdah("list", s3.url(), *wrong, status=1)
    assert "hunter2" not in refused.stderr
    assert s3.url() in refused.stderr
    own = f"-Dfs.s3a.bucket.{BUCKET}.secret.key={SECRET_KEY}"
    assert howdah.ok("list", s3.url(), *wrong, own).column("path") == [s3.url("f")]


def test_a_profile_file_serves(howdah, s3, tmp_path):
    keys = f"aws_access_key_id={ACCESS_KEY}\naws_secret_access_key={SECRET_KEY}\n"
    (tmp_path / "keys").write_text("[etl]\n" + keys)
    profile = {"AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "keys"), "AWS_PROFILE": "etl"}
    howdah.ok("list", s3.url().replace("s3a:", "s3:"), env=NO_KEYS | profile)


def test_without_credentials_nothing_is_asked_or_sent(howdah, s3, front):
    own_metadata = {"AWS_EC2_METADATA_SERVICE_ENDPOINT": front.endpoint}
    result = howdah("list", s3.url(), env=NO_KEYS | own_metadata, status=1)
    assert "no AWS credentials" in result.stderr
    assert front.requests == []


def test_a_saved_connection_keeps_references_and_ignores_the_environment(howdah, s3, tmp_path):
    (tmp_path / "secret").write_text(SECRET_KEY + "\n")
    given = settings(
        fs_s3a_endpoint=s3.server.endpoint,
        fs_s3a_access_key="${env.KEY_ID}",
        fs_s3a_secret_key=f"${{file.{tmp_path}/secret}}",
    )
    assert SECRET_KEY not in howdah.ok("connection", "add", "lake", f"s3a://{BUCKET}", *given).text
    howdah.environment |= {"KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": "wrong"}
    assert SECRET_KEY not in howdah.ok("connection", "test", "lake").text
    howdah.ok("write", f"lake:{s3.path('f')}", stdin="x")
    assert howdah.ok("list", f"lake:{s3.path()}").column("path") == [f"lake:{s3.path('f')}"]
    assert "KEY_ID" in howdah("list", "lake:/", env={"KEY_ID": None}, status=2).stderr


def test_as_the_default_file_system_and_behind_a_mount_table(howdah, s3):
    howdah.ok("write", s3.path("a"), f"--fs=s3a://{BUCKET}", stdin="1\n")
    link = f"-Dfs.viewfs.mounttable.t.link./lake={s3.url()}"
    howdah.ok("write", "viewfs://t/lake/b", "--mode=create", link, stdin="2\n")
    for _ in range(2):
        howdah.ok("load", "viewfs://t/lake/t", "--overwrite", link, stdin="3\n")
    assert howdah.ok("extract", "viewfs://t/lake", "--recursive", link).text == "1\n2\n3\n"
    howdah.ok("delete", "viewfs://t/lake", "--glob=?", link)
    howdah("delete", "viewfs://t/lake", "--recursive", link, status=1)
    assert {name.partition("/")[0] for name in s3.files()} == {"t"}


def test_oss_has_keys_and_a_guard_of_its_own(howdah, s3, front):
    given = [f"-Dfs.oss.endpoint={front.endpoint}", f"-Dfs.oss.accessKeyId={ACCESS_KEY}"]
    given += [f"-Dfs.oss.accessKeySecret={SECRET_KEY}"]
    url = s3.url("f").replace("s3a:", "oss:")
    # MinIO takes no notice of the header, as OSS does not in a versioned bucket.
    assert "versioning" in howdah("write", url, "--mode=create", *given, stdin="x", status=2).stderr
    front.intercept = lambda request, serve: (
        s3_error(409, "FileAlreadyExists")
        if "x-oss-forbid-overwrite" in request.headers and "_COPYING_" in request.path
        else serve()
    )
    howdah.ok("write", url, "--mode=create", *given, stdin="x")
    assert front.requests[-1].headers["x-oss-forbid-overwrite"] == "true"
    assert "content-md5" in front.requests[-1].headers
    assert "OSS cannot" in howdah("write", url, *given, stdin="y", status=1).stderr
    assert s3.read("f") == b"x"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("fs.s3a.encryption.algorithm=SSE-C", "SSE-C"),
        ("fs.s3a.aws.credentials.provider=a.b.AssumedRoleCredentialProvider", "AssumedRole"),
        ("fs.s3a.access.key=alone", "fs.s3a.secret.key"),
    ],
)
def test_what_cannot_be_honoured_is_refused(howdah, s3, front, setting, cause):
    result = howdah("write", s3.url("f"), "-D", setting, stdin="x")
    assert result.status != 0
    assert cause in result.stderr
    assert front.requests == []


def test_encryption_and_acl_settings_reach_the_server(howdah, s3, front):
    front.intercept = first(1, is_commit, lambda _: Reply(headers={"ETag": '"1"'}))
    given = settings(fs_s3a_encryption_algorithm="SSE-KMS", fs_s3a_encryption_key="alias/k")
    howdah.ok("write", s3.url("f"), *given, "-Dfs.s3a.acl.default=BucketOwnerRead", stdin="x")
    sent = front.requests[-1].headers
    assert sent["x-amz-server-side-encryption"] == "aws:kms"
    assert sent["x-amz-server-side-encryption-aws-kms-key-id"] == "alias/k"
    assert sent["x-amz-acl"] == "bucket-owner-read"


def test_a_certificate_is_verified(howdah, s3, tmp_path):
    certificate = make_certificate(tmp_path)
    with closing(S3Front(s3.server, certificate)) as secure:
        howdah.environment["AWS_ENDPOINT_URL"] = secure.endpoint
        assert "howdah.s3.ca.file" in howdah("list", s3.url(), status=1).stderr
        howdah.ok("write", s3.url("f"), env={"AWS_CA_BUNDLE": str(certificate)}, stdin="x")
    assert s3.read("f") == b"x"


def test_a_bucket_is_not_deleted_and_a_missing_one_is_missing(howdah, s3):
    for flag in ("--recursive", "--contents"):
        assert "root" in howdah("delete", f"s3a://{BUCKET}", flag, status=1).stderr
    assert s3.exists("")
    howdah("list", "s3a://no-such-bucket/", status=3)


def test_markers_are_directories(howdah, s3):
    s3.touch(["new/", "old_$folder$", "full_$folder$", "full/f"])
    listed = howdah.ok("list", s3.url(), "--recursive")
    assert listed.column("relative") == ["full", "full/f", "new", "old"]
    assert listed.column("type") == ["directory", "file", "directory", "directory"]
    howdah.ok("delete", s3.url("old"), s3.url("full"), s3.url("new"), "--recursive")
    assert s3.keys(s3.key()) == [s3.key() + "/"]


def test_rclone_agrees_in_both_directions(howdah, s3, tmp_path):
    def rclone(*arguments):
        variables = NO_LOOK_UPS | s3.server.rclone_environment("lake") | {"HOME": str(tmp_path)}
        command = [tool("rclone"), "--s3-directory-markers", *arguments]
        return subprocess.run(command, env=variables, check=True, capture_output=True).stdout

    files = {"a b/c+d%.txt": b"1", "日本/#?;": b"2", "large": LARGE}
    for name, data in files.items():
        (tmp_path / "tree" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tree" / name).write_bytes(data)
    remote = f"lake:{BUCKET}/{s3.key()}"
    rclone("copy", tmp_path / "tree", f"{remote}/theirs")
    rclone("mkdir", f"{remote}/theirs/empty")
    listing = howdah.ok("list", s3.url("theirs"), "--recursive", "--only=files").stdout
    copy = ["--stdin", "--mode=create", "--body-from=${path}"]
    howdah.ok("write", s3.url("ours/${relative}"), *copy, stdin=listing)
    rclone("check", "--download", tmp_path / "tree", f"{remote}/ours")
    howdah.ok("delete", s3.url("ours/日本"), "--contents")
    theirs = {(each["Path"], each["IsDir"]) for each in json.loads(rclone("lsjson", "-R", remote))}
    ours = howdah.ok("list", s3.url(), "--recursive").lines
    assert theirs == {(each["relative"], each["type"] == "directory") for each in ours}
    assert {("theirs/empty", True), ("ours/日本", True)} <= theirs


def test_a_walk_and_a_delete_take_few_requests(howdah, s3, front):
    s3.touch(f"{d:02}/{f}" for d in range(60) for f in range(3))
    assert len(howdah.ok("list", s3.url(), "--recursive").lines) == 240
    assert len(front.requests) <= 6
    howdah.ok("delete", s3.url(), "--glob=**/?")
    # How full a batch gets depends on timing.
    assert front.count("DELETE") + front.count("POST") <= 180 / 4
    assert s3.files() == {}


@pytest.mark.parametrize("start", [b"", LARGE[: 6 << 20]], ids=["rewrite", "part copy"])
def test_appends_at_once_lose_nothing(howdah, s3, start):
    s3.write("log", start)
    lines = [[f"{run}-{n}\n" for n in range(3)] for run in range(4)]

    def append(own):
        for line in own:
            howdah.ok("write", s3.url("log"), stdin=line)

    writers = [threading.Thread(target=append, args=(own,)) for own in lines]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    stored = s3.read("log")
    assert stored.startswith(start)
    assert sorted(stored[len(start) :].decode().splitlines(True)) == sum(lines, [])


def test_the_same_line_from_two_writers_is_there_twice(howdah, s3, front):
    def overtaken(serve):
        howdah.ok("write", s3.url("f"), stdin="tick", env=s3.environment())
        return serve()

    front.intercept = first(2, is_commit, overtaken)
    howdah.ok("write", s3.url("f"), stdin="tick")
    assert s3.read("f") == b"tick" * 3


def test_many_messages_make_few_objects(howdah, s3, front):
    howdah.ok("write", s3.url("log"), "--lines", stdin="line\n" * 20_000)
    assert s3.read("log") == b"line\n" * 20_000
    assert sum(map(is_commit, front.requests)) <= 5


def test_of_two_large_uploads_one_fails_and_is_aborted(howdah, s3):
    loser = howdah.popen("write", s3.url("f"), "--mode=create")
    loser.send(LARGE)
    howdah.ok("write", s3.url("f"), "--mode=create", stdin="first")
    assert "already exists" in loser.finish().stderr
    assert s3.read("f") == b"first"
    assert s3.server.unfinished_uploads(BUCKET, s3.key("f")) == 0


def test_a_signal_aborts_an_upload(howdah, s3):
    run = howdah.popen("write", s3.url("f"), "--mode=create")
    run.send(LARGE)
    wait_until(lambda: s3.server.unfinished_uploads(BUCKET, s3.key("f")), "the upload")
    run.process.send_signal(signal.SIGTERM)
    run.process.wait()
    assert s3.server.unfinished_uploads(BUCKET, s3.key("f")) == 0
    assert s3.files() == {}


def test_a_signal_ends_a_wait_for_a_silent_server(howdah, s3, front):
    over = threading.Event()
    front.intercept = lambda _request, _serve: over.wait(60) and None
    run = howdah.popen("list", s3.url())
    wait_until(lambda: front.requests, "the request")
    run.process.send_signal(signal.SIGINT)
    assert run.finish(timeout=20).status in (-signal.SIGINT, 128 + signal.SIGINT)
    over.set()


def test_throttling_is_waited_out_but_not_for_ever(howdah, s3, front):
    turn = iter(range(1 << 30))
    front.intercept = lambda _, serve: serve() if next(turn) % 3 else s3_error(503, "SlowDown")
    howdah.ok("load", s3.url("t"), stdin="1\n")
    assert howdah.ok("extract", s3.url("t")).text == "1\n"
    front.intercept = lambda _request, _serve: s3_error(503, "SlowDown")
    howdah("list", s3.url(), "-Dhowdah.object.throttle.patience=200ms", status=1)


@pytest.mark.parametrize("mode", ["create", "append"])
@pytest.mark.parametrize("body", [b"small", LARGE], ids=["small", "large"])
@pytest.mark.parametrize("fault", [lose_reply, lambda _: None], ids=["reply", "request"])
def test_a_write_whose_reply_or_request_is_lost_happens_once(howdah, s3, front, mode, body, fault):
    old = b"old" if mode == "append" else b""
    if old:
        s3.write("f", old)
    front.intercept = first(1, is_commit, fault)
    howdah.ok("write", s3.url("f"), "--mode", mode, stdin=body)
    assert s3.read("f") == old + body


def test_a_lost_append_is_found_behind_a_later_one(howdah, s3, front):
    def overtaken(serve):
        serve()
        howdah.ok("write", s3.url("f"), stdin="b", env=s3.environment())

    front.intercept = first(1, is_commit, overtaken)
    howdah.ok("write", s3.url("f"), stdin="a")
    assert s3.read("f") == b"ab"


def test_an_append_that_cannot_be_settled_is_not_sent_again(howdah, s3, front):
    front.intercept = first(1, is_commit, lambda serve: serve() and s3.write("f", "a!") and None)
    result = howdah("write", s3.url("f"), "--stdin", "--on-error=continue", stdin=[{"body": "a"}])
    assert result.lines[0]["error"]["code"] == "outcome-unknown"
    assert s3.read("f") == b"a!"


@pytest.mark.parametrize("checksum", ["crc32c", "md5"])
def test_bytes_spoiled_on_the_way_are_not_stored(howdah, s3, tmp_path, checksum):
    # Over TLS the signature leaves the body out, so only the checksum can tell.
    certificate = make_certificate(tmp_path)
    with closing(S3Front(s3.server, certificate)) as secure:
        secure.intercept = lambda request, _: secure.serve(
            type(request)(**vars(request) | {"body": request.body.upper()})
        )
        variables = {"AWS_ENDPOINT_URL": secure.endpoint, "AWS_CA_BUNDLE": str(certificate)}
        option = f"-Dhowdah.s3.checksum={checksum}"
        howdah("write", s3.url("f"), option, env=variables, stdin="data", status=1)
        assert secure.count("PUT") > 1
    assert s3.files() == {}


def test_a_read_that_breaks_off_goes_on_and_a_replaced_file_is_not_mixed_in(howdah, s3, front):
    def cut(serve):
        whole = serve()
        return Reply(whole.status, whole.body[:1000], whole.headers | {"Connection": "close"})

    def is_read(request):
        return "range" in request.headers

    s3.write("f", LARGE[:100_000])
    front.intercept = first(8, is_read, cut)
    howdah.ok("write", "./copy", "--body-from", s3.url("f"))
    assert (howdah.cwd / "copy").read_bytes() == LARGE[:100_000]
    front.intercept = first(1, is_read, lambda serve: (cut(serve), s3.write("f", LARGE))[0])
    result = howdah("write", "./mixed", "--mode=create", "--body-from", s3.url("f"), status=1)
    assert "replaced" in result.stderr
    assert not (howdah.cwd / "mixed").exists()


def test_each_key_of_a_batch_has_its_own_outcome(howdah, s3, front):
    names = [f"f{n:02}" for n in range(40)]
    s3.touch(names)
    slowed = []

    def refuse(request, serve):
        if request.method == "DELETE" and request.path.endswith("f30"):
            return s3_error(403, "AccessDenied")
        reply = serve()
        if "delete" not in request.query:
            return reply
        codes = {"f30": "AccessDenied"} if b"f30" in request.body else {}
        if b"f31" in request.body and not slowed:
            slowed.append(codes.setdefault("f31", "SlowDown"))
        s3.touch(codes)
        errors = (
            f"<Error><Key>{s3.key(n)}</Key><Code>{c}</Code></Error>" for n, c in codes.items()
        )
        return Reply(200, f"<DeleteResult>{''.join(errors)}</DeleteResult>".encode())

    front.intercept = refuse
    result = howdah("delete", s3.url(), "--glob=f*", status=1)
    assert result.column("status") == ["failed" if name == "f30" else "deleted" for name in names]
    assert list(s3.files()) == ["f30"]


def test_a_bucket_in_another_region_is_followed(howdah, s3, front):
    def redirect(request, serve):
        if "/eu-west-1/" in request.headers["authorization"]:
            return serve()
        return s3_error(301, "PermanentRedirect", {"x-amz-bucket-region": "eu-west-1"})

    front.intercept = redirect
    howdah.ok("list", s3.url())


def test_a_page_that_is_no_listing_is_not_an_empty_directory(howdah, s3, front):
    front.intercept = lambda _request, _serve: Reply(200, b"<html><body>Sign in</body></html>")
    assert "endpoint" in howdah("list", s3.url(), status=1).stderr


def test_a_directory_chosen_for_what_it_holds_keeps_a_newcomer(howdah, s3, front):
    s3.touch(["day/a", "day/deep/b"])

    def is_removal(request):
        return request.method in ("DELETE", "POST")

    front.intercept = first(1, is_removal, lambda serve: s3.write("day/new.keep") and serve())
    result = howdah("delete", s3.url(), "--glob=day", "--glob=!*.keep", "--recursive", status=1)
    assert "only partly deleted" in result.text
    assert list(s3.files()) == ["day/new.keep"]


@pytest.mark.parametrize("step", [".outcome", pytest.param("/_SUCCESS", marks=pytest.mark.full)])
def test_a_killed_overwrite_shows_old_or_new_and_is_ended_by_the_next(howdah, s3, front, step):
    howdah.ok("load", s3.url("t"), stdin="old\n")
    run = howdah.popen("load", s3.url("t"), "--overwrite")

    def is_step(request):
        return request.method == "PUT" and request.path.endswith(step)

    front.intercept = first(1, is_step, lambda _: run.process.kill())
    assert run.finish("new\n").status == -signal.SIGKILL
    rows = "old\n" if step == ".outcome" else "new\n"
    assert not s3.exists("t/_SUCCESS")
    assert howdah.ok("extract", s3.url("t")).text == rows
    howdah.ok("load", s3.url("t"), "--append", stdin="next\n")
    parts = [data.decode() for name, data in s3.files("t").items() if name.startswith("part-")]
    assert parts == [rows, "next\n"]
    assert s3.exists("t/_SUCCESS")


def test_a_move_keeps_the_directory_that_it_empties(howdah, s3, local):
    s3.write("landing/a", "1")
    for moved in (["moved"], []):
        result = howdah.ok("copy", s3.url("landing"), local.url(), "--move")
        assert result.column("status") == moved
    assert (s3.tree(), local.files()) == (["landing/"], {"a": b"1"})


@pytest.mark.full
def test_the_test_of_conditions_gives_up_on_a_silent_server(howdah, s3, front):
    def stall(request, serve):
        if ".condition." in request.path:
            time.sleep(1.5)
        return serve()

    front.intercept = stall
    impatient = "-Dfs.s3a.connection.timeout=1000"
    howdah("write", s3.url("f"), "--mode=create", impatient, stdin="x", status=1)
    # Each of the five attempts at the write tries once to make the object, and once to remove it.
    assert sum(".condition." in each.path for each in front.requests) <= 10
