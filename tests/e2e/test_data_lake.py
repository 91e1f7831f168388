"""What is particular to an account with a hierarchical namespace, on a fake."""

import pytest

from harness.azurite import account_sas
from harness.fake_data_lake import GROUP, OWNER, refusal


def sent(data_lake, method):
    return [request for request in data_lake.server.requests if request.method == method]


def test_entries_have_owners_and_modes(howdah, data_lake):
    data_lake.populate({"d/": "", "f": "1"})
    listed = howdah.ok("list", data_lake.url()).lines + howdah.ok("list", data_lake.url("f")).lines
    assert [(line["owner"], line["group"], line["permissions"]) for line in listed] == [
        (OWNER, GROUP, "rwxr-x---"),
        (OWNER, GROUP, "rw-r-----"),
        (OWNER, GROUP, "rw-r-----"),
    ]


def test_a_tree_is_deleted_by_one_call_and_its_continuations(howdah, data_lake):
    data_lake.touch(["logs2/a", *(f"logs/{i}/f" for i in range(60))])
    howdah.ok("delete", data_lake.url("logs"), "--recursive")
    assert data_lake.tree() == ["logs2/", "logs2/a"]
    deletes = sent(data_lake, "DELETE")
    assert len(deletes) <= 2
    assert all(request.query["recursive"] == "true" for request in deletes)


def test_a_file_that_hadoop_wrote_is_appended_to(howdah, data_lake):
    data_lake.write("log", "1\n")  # Like one from the Data Lake API, it shows no blocks.
    howdah.ok("write", data_lake.url("log"), stdin="2\n")
    assert data_lake.read("log") == b"1\n2\n"


@pytest.mark.parametrize("may_read_acl", [True, False])
def test_a_login_that_may_not_ask_about_the_account_still_finds_out(
    howdah, data_lake, may_read_acl
):
    def narrow(request, serve):
        asks_acl = request.query.get("action") == "getAccessControl"
        if request.query.get("restype") == "account" or (asks_acl and not may_read_acl):
            return refusal(403, "AuthorizationPermissionMismatch")
        return serve()

    data_lake.write("f")
    data_lake.server.intercept = narrow
    assert howdah.ok("list", data_lake.url()).column("owner") == [OWNER]


def test_the_setting_saves_the_question(howdah, data_lake):
    howdah.ok("list", data_lake.url(), "-Dfs.azure.account.hns.enabled=true")
    assert not any("restype" in request.query for request in data_lake.server.requests)


def test_a_lost_connection_does_not_show_the_sas(howdah, data_lake):
    data_lake.server.intercept = lambda *_: None
    env = {"AZURE_STORAGE_CONNECTION_STRING": None, "AZURE_STORAGE_SAS_TOKEN": account_sas()}
    result = howdah("list", data_lake.url(), env=env, status=1)
    assert data_lake.server.requests[0].query["sig"]
    assert "sig=" not in result.stderr


@pytest.mark.parametrize("fault", ["throttled", "reply-lost"])
def test_an_append_is_made_once_whatever_befalls_its_commit(howdah, data_lake, fault):
    struck = []

    def strike(request, serve):
        if request.method == "PUT" and request.query["comp"] == "blocklist" and not struck:
            struck.append(refusal(503, "ServerBusy") if fault == "throttled" else serve())
            return struck[0] if fault == "throttled" else None
        return serve()

    data_lake.write("log", "1\n")
    data_lake.server.intercept = strike
    howdah.ok("write", data_lake.url("log"), stdin="2\n")
    assert struck
    assert data_lake.read("log") == b"1\n2\n"


@pytest.mark.parametrize("ending", ["success", "failed"])
def test_a_copy_that_the_service_finishes_later_is_waited_for(howdah, data_lake, ending):
    progress = {}

    def delay(request, serve):
        reply = serve()
        if "x-ms-copy-source" in request.headers:
            progress[request.path] = ["pending", "pending", ending]
        if progress.get(request.path):
            status = progress[request.path].pop(0)
            reply.headers |= {"x-ms-copy-id": "copy", "x-ms-copy-status": status}
        return reply

    data_lake.server.intercept = delay
    result = howdah("load", data_lake.url("t"), stdin="1\n")
    assert progress
    assert not any(progress.values())
    assert (result.status == 0) == (ending == "success") == data_lake.exists("t/_SUCCESS")
