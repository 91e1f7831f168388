"""Our S3 client against botocore's signing, and against what Amazon's reference says."""

import email.utils
import time
import urllib.parse
from contextlib import closing

import pytest
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.utils import percent_encode

from harness.fake_server import Reply
from harness.minio import ACCESS_KEY, BUCKET, REGION, SECRET_KEY
from harness.proxy import Proxy
from harness.s3_front import S3Front, first, is_commit, s3_error
from harness.tls import make_certificate

NO_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}
TOKEN = "FwoG/a+b=="
AWKWARD = ["a b+c", "100%25", "é日本😀", "?x=1&y#z", "~*'()!;:@$,", '[{^`|"<>}]', "...", " a\tb "]


def authorization_by_botocore(request):
    """For the request as it arrived, from its decoded path and query."""
    names = request.headers["authorization"].partition("SignedHeaders=")[2].partition(",")[0]
    signed = {name: request.headers[name] for name in names.split(";")}
    assert {name for name in request.headers if name.startswith("x-amz-")} | {"host"} <= {*signed}
    path = percent_encode(urllib.parse.unquote(request.path), safe="/~")
    url = f"http://{signed['host']}{path}"
    same = AWSRequest(request.method, url, signed, request.body, request.query)
    same.context["timestamp"] = signed["x-amz-date"]
    signer = S3SigV4Auth(Credentials(ACCESS_KEY, SECRET_KEY), "s3", REGION)
    assert signed["x-amz-content-sha256"] in ("UNSIGNED-PAYLOAD", signer.payload(same))
    signature = signer.signature(signer.string_to_sign(same, signer.canonical_request(same)), same)
    fields = f"Credential={signer.scope(same)}, SignedHeaders={names}, Signature={signature}"
    return f"AWS4-HMAC-SHA256 {fields}"


@pytest.mark.parametrize("tls", [False, True])
def test_every_kind_of_request_is_signed_as_botocore_signs_it(howdah, s3, tmp_path, tls):
    certificate = make_certificate(tmp_path) if tls else None
    with closing(S3Front(s3.server, certificate)) as front:
        howdah.environment["AWS_ENDPOINT_URL"] = front.endpoint
        howdah.environment["AWS_CA_BUNDLE"] = str(certificate or "")
        names = [f"from/{name}/{name}" for name in AWKWARD]
        messages = [{"name": name, "body": "1"} for name in names * 2]
        howdah.ok("write", s3.url("${name}"), "--stdin", stdin=messages)
        large = bytes(9 << 20)
        howdah.ok("write", s3.url("from/a +é"), "--mode=create", stdin=large)
        howdah.ok("copy", s3.url("from"), s3.url("to"), "-Dhowdah.object.page.size=3")
        assert s3.files("to") == s3.files("from") and len(s3.files("to")) == len(AWKWARD) + 1
        howdah.ok("delete", s3.url("to"), "--recursive")
        # MinIO knows neither this token nor this key, so it refuses what is signed with them.
        folded = ["-Dfs.s3a.encryption.algorithm=SSE-KMS", "-Dfs.s3a.encryption.key=a   b"]
        howdah("write", s3.url("f"), "--mode=overwrite", *folded, stdin="1", status=1)
        howdah("list", s3.url(), env={"AWS_SESSION_TOKEN": TOKEN}, status=1)
    seen = {name for each in front.requests for name in (*each.query, *each.headers)}
    assert seen >= {"uploadId", "continuation-token", "delete", "range", "x-amz-copy-source"}
    assert seen >= {"x-amz-security-token", "x-amz-server-side-encryption-aws-kms-key-id"}
    for request in front.requests:
        assert request.headers["authorization"] == authorization_by_botocore(request)


def test_a_tab_in_kept_metadata_is_folded(howdah, s3, s3_front):
    def with_tab(request, serve):
        reply = serve()
        reply.headers["x-amz-meta-note"] = "a \t b"
        return reply

    s3.write("f", "1")
    s3_front.intercept = with_tab
    howdah.ok("write", s3.url("f"), stdin="2")
    [put] = filter(is_commit, s3_front.requests)
    assert put.headers["x-amz-meta-note"] == "a \t b"
    assert put.headers["authorization"] == authorization_by_botocore(put)


@pytest.mark.parametrize("where", ["header of a 307", "body", "bucket"])
def test_a_region_is_found_wherever_amazon_names_it(howdah, s3, s3_front, where):
    named = {"x-amz-bucket-region": "eu-west-1"}

    def redirect(request, serve):
        if "/eu-west-1/" in request.headers["authorization"]:
            return serve()
        if where == "body":
            code = b"<Code>AuthorizationHeaderMalformed</Code>"
            return Reply(400, b"<Error>%b<Region>eu-west-1</Region></Error>" % code)
        if where == "bucket":
            return Reply(400, b"", named if request.path == f"/{BUCKET}" else {})
        return s3_error(307, "TemporaryRedirect", named | {"Location": "/elsewhere"})

    s3_front.intercept = redirect
    howdah.ok("list", f"s3a://{BUCKET}/" if where == "body" else s3.url())
    assert not any(each.path == "/elsewhere" for each in s3_front.requests)


def test_a_bad_request_that_names_the_same_region_is_not_repeated(howdah, s3, s3_front):
    refusal = s3_error(400, "InvalidArgument", {"x-amz-bucket-region": REGION})
    s3_front.intercept = lambda *_: refusal
    howdah("list", f"s3a://{BUCKET}/", status=1)
    assert len(s3_front.requests) == 1


def test_a_profile_that_was_renewed_during_the_run_is_read_again(howdah, s3, s3_front, tmp_path):
    def save(token):
        keys = f"aws_access_key_id={ACCESS_KEY}\naws_secret_access_key={SECRET_KEY}\n"
        (tmp_path / "keys").write_text(f"[default]\n{keys}{token}\n")

    def expire(request, serve):
        if "x-amz-security-token" not in request.headers:
            return serve()
        save("")
        return Reply(400) if request.method == "HEAD" else s3_error(400, "ExpiredToken")

    s3_front.intercept = expire
    env = NO_KEYS | {"AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "keys")}
    for url in (s3.url(), f"s3a://{BUCKET}/"):
        save("aws_session_token=old")
        howdah.ok("list", url, env=env)


@pytest.mark.parametrize(
    ("profile", "cause"), [("default", "credential_process"), ("typo", "no AWS profile typo")]
)
def test_a_profile_is_never_passed_over(howdah, s3, s3_front, tmp_path, profile, cause):
    keys = f"aws_access_key_id={ACCESS_KEY}\naws_secret_access_key={SECRET_KEY}\n"
    (tmp_path / "keys").write_text(f"[default]\n{keys}")
    role = "role_arn=arn:aws:iam::123456789012:role/reader\nsource_profile=default\n"
    (tmp_path / "config").write_text(f"[default]\n{role}")
    env = {"AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "keys"), "AWS_PROFILE": profile}
    env |= {"AWS_CONFIG_FILE": str(tmp_path / "config")}
    refused = howdah("list", s3.url(), env=NO_KEYS | env)
    assert refused.status != 0 and cause in refused.stderr
    assert s3_front.requests == []


def test_a_wrong_clock_is_named_also_without_a_body(howdah, s3, s3_front):
    later = email.utils.formatdate(time.time() + 3600, usegmt=True)
    s3_front.intercept = lambda *_: Reply(403, b"", {"Date": later})
    assert "clock" in howdah("list", s3.url("f"), status=1).stderr


def test_an_archived_object_is_named_as_one(howdah, s3, s3_front):
    s3.write("f", "1\n")
    s3_front.intercept = lambda request, serve: (
        s3_error(403, "InvalidObjectState") if "range" in request.headers else serve()
    )
    assert "restore it" in howdah("extract", s3.url("f"), status=1).stderr


def test_a_truncated_page_may_be_empty(howdah, s3, s3_front):
    def with_empty_page(request, serve):
        token = request.query.get("continuation-token", "")
        if token.startswith("again-"):
            return pages[token]
        if not token:
            return serve()
        pages["again-" + token] = serve()
        more = f"<IsTruncated>true</IsTruncated><NextContinuationToken>again-{token}"
        page = f"<ListBucketResult>{more}</NextContinuationToken></ListBucketResult>"
        return Reply(200, page.encode())

    pages = {}
    s3.touch(names := list("abcdefg"))
    s3_front.intercept = with_empty_page
    assert howdah.ok("list", s3.url(), "-Dhowdah.object.page.size=2").column("name") == names
    assert pages


@pytest.mark.parametrize(
    "reply",
    [
        s3_error(503, "RequestTimeout", {"Retry-After": "60"}),
        s3_error(400, "IncompleteBody"),
        Reply(400),
        Reply(408),
        Reply(499),
    ],
    ids=["503", "incomplete", "400", "408", "499"],
)
def test_a_request_that_the_server_tired_of_is_sent_again(howdah, s3, s3_front, reply):
    s3_front.intercept = first(1, is_commit, lambda _: reply)
    assert howdah.popen("write", s3.url("f")).finish(b"data", timeout=30).status == 0
    assert s3.files() == {"f": b"data"}


@pytest.mark.full
def test_writes_go_on_after_a_stall_that_outlasts_minios_patience(howdah, s3, preset):
    runs = {}
    for name, passed in {"in-a-head": 100, "in-a-body": 20_000}.items():
        proxy = Proxy(s3.server.port, http=True, preset=preset)
        proxy.hold_after_bytes(passed)
        (howdah.cwd / name).write_bytes(bytes(50_000))
        env = s3.server.environment(f"http://127.0.0.1:{proxy.port}")
        source = f"--body-from=./{name}"
        runs[proxy] = howdah.popen("write", s3.url(name), "--mode=overwrite", source, env=env)
    time.sleep(34)
    for proxy, run in runs.items():
        with closing(proxy):
            assert proxy.is_held()
            proxy.release()
            assert run.finish(timeout=20).status == 0
    assert s3.files() == dict.fromkeys(["in-a-head", "in-a-body"], bytes(50_000))
