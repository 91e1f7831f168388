"""The adl scheme, against a fake of the closed service."""

import pytest

from harness import fake_adl
from harness.fake_server import Reply
from harness.security import download, noise


@pytest.fixture
def lake(adl, howdah):
    howdah.environment |= adl.environment()
    return adl


@pytest.mark.parametrize("url", ["adl://lake.azuredatalakestore.net/in/", "adl://lake/in/"])
def test_without_an_endpoint_it_says_that_the_service_closed(howdah, url):
    result = howdah("delete", url)
    assert result.status != 0
    assert "February 2024" in result.stderr and "abfss://" in result.stderr


def test_names_pages_and_deletes(howdah, lake):
    names = [f"{number:03} +%;#?é" for number in range(2 * fake_adl.PAGE_SIZE + 1)]
    lake.touch(f"logs/{name}" for name in names)
    lake.write("logs2/kept")
    assert howdah.ok("list", f"adl://lake{lake.path('logs')}/").column("name") == names
    howdah.ok("delete", lake.url("logs"), "--recursive")
    assert lake.tree() == ["logs2/", "logs2/kept"]


def test_every_write_mode_with_more_than_one_request_holds(howdah, lake):
    url, data = lake.url("dir/file"), noise(9 << 20)
    howdah.ok("write", url, "--mode=create", stdin=b"first")
    howdah("write", url, "--mode=create", stdin=b"second", status=1)
    howdah.ok("write", url, "--mode=overwrite", stdin=data)
    howdah.ok("write", url, stdin=b"end")
    assert lake.files() == {"dir/file": data + b"end"}
    assert download(howdah, url) == data + b"end"


def test_rows_are_loaded_and_extracted(howdah, lake):
    howdah.ok("load", lake.url("table"), stdin=b"1,a\n")
    howdah.ok("load", lake.url("table"), "--append", stdin=b"2,b\n")
    assert sorted(howdah.ok("extract", lake.url("table")).text.split()) == ["1,a", "2,b"]


def test_an_expired_token_is_replaced_and_throttling_waited_out(howdah, lake):
    running = howdah.popen("write", lake.url("log"), "--lines")
    running.send("1\n")
    assert running.read_message()["status"] == "written"
    lake.server.tokens.clear()
    throttled = set()

    def throttle_each_once(request, serve):
        is_new = (op := request.query.get("op")) and op not in throttled
        throttled.add(op)
        return Reply(429) if is_new else serve()

    lake.server.intercept = throttle_each_once
    assert running.finish("2\n").status == 0
    assert lake.read("log") == b"1\n2\n"


def test_an_accounts_own_keys_win_and_no_secret_is_shown(howdah, lake):
    own = "-Dfs.adl.account.lake.oauth2"
    refused = howdah("list", lake.url(), f"{own}.credential=wrong-7f3a", status=1)
    assert "invalid_client" in refused.stderr and "7f3a" not in refused.stderr
    refresh = [f"{own}.access.token.provider.type=RefreshToken", f"{own}.credential=wrong"]
    howdah.ok("list", lake.url(), *refresh, f"{own}.refresh.token={fake_adl.REFRESH_TOKEN}")
    assert (
        "RefreshToken" in howdah("list", lake.url(), f"{own}.access.token.provider.type=MSI").stderr
    )


def test_a_saved_connection_keeps_its_secret_as_a_reference(howdah, adl):
    settings = adl.server.settings() | {"fs.adl.oauth2.credential": "${env.LAKE}"}
    flags = [f"-D{key}={value}" for key, value in settings.items()]
    howdah.ok("connection", "add", "old", "adl://lake", *flags)
    adl.write("file")
    listed = howdah.ok("list", f"old:{adl.path()}", env={"LAKE": fake_adl.SECRET})
    assert listed.column("path") == [f"old:{adl.path('file')}"]
