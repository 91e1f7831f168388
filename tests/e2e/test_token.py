"""`howdah token`, with Java reading and using what it writes."""

import fcntl
import os
import stat
import time
from datetime import datetime

import pytest

from harness.oracle import JavaError
from harness.profiles import COLLEAGUE, PROXY_USER, USER
from harness.security import NO_TICKET, by_token, who_writes


@pytest.fixture
def cluster(clusters, request):
    return clusters[getattr(request, "param", "secure")]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "job.token"


on_both = pytest.mark.parametrize("cluster", ["secure", "secure-ha"], indirect=True)


def milliseconds(iso):
    return round(datetime.fromisoformat(iso).timestamp() * 1000)


def of_hdfs(tokens):
    """Without the token of the KMS, which test_kms.py covers."""
    return [token for token in tokens if token["kind"] != "kms-dt"]


def statuses(result):
    return sorted(line["status"] for line in of_hdfs(result.lines))


def with_foreign_content(file):
    """A file as YARN hands it over: a token of its own, and a secret key."""
    texts = [b"am", b"\x00opaque", b"yarn-password", b"YARN_AM_RM_TOKEN", b""]
    token = b"".join(bytes([len(text)]) + text for text in texts)
    file.write_bytes(b"HDTS\x00\x01" + token + b"\x01\x03key\x0ashuffle-42")


@on_both
@pytest.mark.parametrize("form", ["writable", "protobuf"])
def test_java_and_howdah_use_a_new_token(howdah, hdfs, oracle, file, form):
    (line,) = of_hdfs(howdah.ok("token", "get", file.name, "--file-format", form).lines)
    assert file.read_bytes()[:5] == b"HDTS" + bytes([form == "protobuf"])
    (java,) = of_hdfs(oracle.read_tokens(file))
    assert (line["status"], line["renewer"]) == ("issued", USER)
    assert (line["owner"], line["sequence"]) == (java["owner"], java["sequence"])
    hdfs.write("a", b"content")
    assert oracle.with_tokens(file).read(hdfs.path("a")) == b"content"
    assert who_writes(howdah, hdfs, env=by_token(file)) == USER


@pytest.mark.parametrize("form", ["writable", "protobuf"])
def test_show_agrees_with_java_and_needs_no_cluster(howdah, oracle, file, form):
    (java,) = of_hdfs(oracle.read_tokens(oracle.fetch_token(file, renewer="yarn", form=form)))
    (line,) = of_hdfs(howdah.ok("token", "show", file).lines)
    line |= {key: milliseconds(line[key]) for key in ("issued", "renewable_until")}
    assert line == {
        **{key: java[key] for key in ("kind", "service", "owner", "renewer", "sequence", "issued")},
        "real_user": None,
        "expires": None,
        "renewable_until": java["max_date"],
    }
    assert java["owner"] in howdah.ok("token", "show", file, "--format=table").text


def test_the_file_is_private_and_replaced_whole(howdah, hdfs, file, tmp_path):
    file.touch(0o666)
    with file.open("rb") as old:
        howdah.ok("token", "get", file)
        assert old.read() == b""
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert sorted(os.listdir(tmp_path)) == [file.name, f"{file.name}.lock"]


def test_get_replaces_only_that_clusters_token(howdah, hdfs, clusters, file):
    with_foreign_content(file)
    other = clusters["secure-ha"]
    howdah.ok("token", "get", file, "--file-format=protobuf", env=other.environment())
    howdah.ok("token", "get", file)
    (newest,) = of_hdfs(
        howdah.ok("token", "get", file, "--cluster", hdfs.url(), "--cluster=/").lines
    )
    shown = howdah.ok("token", "show", file)
    services = sorted(line["service"] for line in of_hdfs(shown.lines))
    assert shown.column("kind").count("kms-dt") == 1
    assert services == ["", newest["service"], "ha-hdfs:secure-ha"]
    assert newest["sequence"] in shown.column("sequence")
    assert file.read_bytes()[4] == 1 and b"shuffle-42" in file.read_bytes()
    assert "yarn-password" not in shown.text and "shuffle-42" not in shown.text


def test_commands_that_change_one_file_take_turns(howdah, hdfs, file):
    with file.with_name(f"{file.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        waiting = howdah.popen("token", "get", file)
        with pytest.raises(TimeoutError):
            waiting.read_line(timeout=0.5)
        with_foreign_content(file)
    assert waiting.finish().status == 0
    kinds = howdah.ok("token", "show", file).column("kind")
    assert {"YARN_AM_RM_TOKEN", "HDFS_DELEGATION_TOKEN"} <= {*kinds}


def test_get_leaves_a_file_that_is_no_token_file(howdah, hdfs, file):
    file.write_text("my notes")
    assert "token file" in howdah("token", "get", file, status=2).stderr
    assert file.read_text() == "my notes"


def test_a_failed_get_leaves_no_token_file(howdah, hdfs, file, tmp_path):
    assert "kinit" in howdah("token", "get", file, env=NO_TICKET, status=1).stderr
    assert os.listdir(tmp_path) == [f"{file.name}.lock"]


def test_a_proxy_user_gets_a_token_for_someone_else(howdah, hdfs, cluster, file):
    proxy = cluster.environment(PROXY_USER)
    (line,) = of_hdfs(howdah.ok("token", "get", file, "--proxy-user", USER, env=proxy).lines)
    assert (line["owner"], line["real_user"]) == (USER, cluster.kdc.principal(PROXY_USER))
    assert who_writes(howdah, hdfs, env=by_token(file)) == USER


@on_both
def test_renew_uses_the_ticket_even_where_the_token_is_inherited(howdah, hdfs, oracle, file):
    before = oracle.fetch_token(file, renewer=USER).read_bytes()
    day_ahead = int(time.time() + 86400) * 1000
    (line,) = of_hdfs(
        howdah.ok("token", "renew", file, env={"HADOOP_TOKEN_FILE_LOCATION": str(file)}).lines
    )
    assert line["status"] == "renewed" and milliseconds(line["expires"]) >= day_ahead
    assert file.read_bytes() == before
    assert "kinit" in howdah("token", "renew", file, env=by_token(file), status=1).stderr


def test_only_the_renewer_renews(howdah, hdfs, cluster, file):
    howdah.ok("token", "get", file, "--renewer", COLLEAGUE)
    (line,) = of_hdfs(howdah("token", "renew", file, status=1).lines)
    assert (line["status"], line["error"]["code"]) == ("failed", "permission-denied")
    howdah.ok("token", "renew", file, env=cluster.environment(COLLEAGUE))


@on_both
@pytest.mark.parametrize("login", ["ticket", "token"])
def test_cancel_revokes_the_token_and_takes_it_out(howdah, hdfs, oracle, file, tmp_path, login):
    with_foreign_content(file)
    howdah.ok("token", "get", file)
    copy = tmp_path / "copy"
    copy.write_bytes(file.read_bytes())
    result = howdah.ok("token", "cancel", file, env=by_token(file) if login == "token" else {})
    assert statuses(result) == ["cancelled", "skipped"]
    assert howdah.ok("token", "show", file).column("kind") == ["YARN_AM_RM_TOKEN"]
    with pytest.raises(JavaError, match="InvalidToken"):
        oracle.with_tokens(copy).stat("/")
    assert "holds no token" in howdah("token", "cancel", file, status=1).stderr


def test_one_failure_does_not_stop_the_others(howdah, hdfs, clusters, file):
    clusters["secure-ha"].oracle.fetch_token(file)
    howdah.ok("token", "get", file)
    assert statuses(howdah.ok("token", "renew", file, "--cluster=/")) == ["renewed", "skipped"]
    result = howdah("token", "cancel", file)
    assert result.status != 0 and statuses(result) == ["cancelled", "failed"]
    assert "ha-hdfs:secure-ha" in result.stderr and "--conf" in result.stderr
    assert howdah.ok("token", "show", file).column("service") == ["ha-hdfs:secure-ha"]


@pytest.mark.parametrize("cluster", ["standard"], indirect=True)
def test_a_cluster_without_security(howdah, hdfs, file):
    assert "not secured" in howdah("token", "get", file, status=1).stderr
    assert not file.exists()


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ([], "ACTION"),
        (["get"], "FILE"),
        (["fetch", "t"], "renew"),
        (["get", "new"], "--conf"),
        (["show", "missing"], "missing"),
        (["show", "t", "--renewer=yarn"], "--renewer"),
        (["renew", "t", "--renewer=yarn"], "--renewer"),
    ],
)
def test_wrong_usage(howdah, tmp_path, arguments, hint):
    with_foreign_content(tmp_path / "t")
    assert hint in howdah("token", *arguments, status=2).stderr
