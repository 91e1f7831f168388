"""The secured clusters really are secured, and the Java client works on them."""

import os
import subprocess

import pytest

from harness.oracle import JavaError
from harness.profiles import SUPERUSER, USER
from tools.workspace import ROOT


@pytest.fixture
def cluster(clusters):
    return clusters["secure"]


@pytest.mark.parametrize("form", ["writable", "protobuf"])
def test_java_reads_with_a_token_what_it_wrote_with_a_keytab(hdfs, oracle, tmp_path, form):
    hdfs.write("a", b"content")
    file = oracle.fetch_token(tmp_path / "tokens", form=form)
    assert file.read_bytes()[:5] == b"HDTS" + bytes([form == "protobuf"])
    assert oracle.read_tokens(file)[0]["owner"] == hdfs.cluster.kdc.principal(USER)
    assert oracle.with_tokens(file).read(hdfs.path("a")) == b"content"


def test_a_client_without_credentials_is_refused(oracle, tmp_path):
    (tmp_path / "empty").write_bytes(b"HDTS\0\0\0")
    with pytest.raises(JavaError, match="cannot authenticate"):
        oracle.with_tokens(tmp_path / "empty").stat("/")


@pytest.mark.full
@pytest.mark.parametrize("user", [USER, SUPERUSER])
def test_hadoops_shell_uses_the_ticket(cluster, user):
    command = [ROOT / "dev", "hdfs", "dfs", "-mkdir", "-p", "/made-by-the-superuser"]
    run = subprocess.run(command, env=os.environ | cluster.environment(user), capture_output=True)
    assert (b"Permission denied" in run.stderr) == (user == USER), run.stderr
    assert cluster.oracle.superuser.delete("/made-by-the-superuser") == (user == SUPERUSER)
