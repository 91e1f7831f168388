"""What is particular to Azure Blob Storage, on Azurite."""

import base64
import random
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

from harness.azurite import ACCOUNT, KEY

MIB = 1 << 20
NO_VARIABLE = {"AZURE_STORAGE_CONNECTION_STRING": None}


def blob_type(azure, name):
    return azure.server.request("HEAD", azure.blob(name)).headers["x-ms-blob-type"]


def block_sizes(azure, name):
    body = azure.server.request("GET", azure.blob(name), {"comp": "blocklist"}).body
    return [int(size.text or "") for size in ElementTree.fromstring(body).iter("Size")]


@pytest.mark.parametrize("scheme", ["wasb", "wasbs", "abfs", "abfss"])
@pytest.mark.parametrize(
    "form",
    [
        "://{container}@{account}.blob.core.windows.net",
        "://{container}@{account}.dfs.core.windows.net",
        "://{container}@{account}",
        "://{account}.blob.core.windows.net/{container}",
        "://{container}",
        ":///{container}",
    ],
)
def test_every_form_of_url_leads_to_the_blob_and_is_printed_whole(howdah, azure, scheme, form):
    azure.write("a.csv", "1\n")
    origin = scheme + form.format(container=azure.bucket, account=ACCOUNT)
    [printed] = howdah.ok("list", origin + azure.path() + "/").column("path")
    assert printed.startswith(f"{scheme}://{azure.bucket}@{ACCOUNT}")
    assert howdah.ok("extract", printed).text == "1\n"


@pytest.mark.parametrize(
    "settings",
    [
        [f"fs.azure.account.key.{ACCOUNT}.blob.core.windows.net={KEY}"],
        [f"howdah.azure.account={ACCOUNT}", f"fs.azure.account.key={KEY}"],
        [f"fs.defaultFS=wasb://{{}}@{ACCOUNT}", f"fs.azure.account.key={KEY}"],
    ],
)
def test_a_short_url_takes_its_account_from_the_settings(howdah, azure, settings):
    azure.write("a")
    flags = [f"-D{each.format(azure.bucket)}" for each in settings]
    url = f"wasbs:///{azure.bucket}{azure.path()}"
    assert howdah.ok("list", url, *flags, env=NO_VARIABLE).column("name") == ["a"]


def test_a_short_url_that_hadoop_would_read_otherwise_is_refused(howdah, azure):
    azure.write("a")
    default = f"--fs=wasb://other@{ACCOUNT}"
    result = howdah("delete", f"wasb:///{azure.bucket}{azure.path('a')}", default, status=2)
    assert f"wasb://CONTAINER@{ACCOUNT}/PATH" in result.stderr
    assert azure.exists("a")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("wasb:///logs/a", "needs a storage account"),
        ("abfs:///", "needs a container"),
        ("wasb://logs@account/a", "no credentials for the Azure account account"),
    ],
)
def test_what_a_url_lacks_is_named(howdah, azure, url, cause):
    assert cause in howdah("list", url, env=NO_VARIABLE, status=2).stderr


def test_a_saved_connection_may_name_an_account_with_all_its_containers(howdah, azure):
    azure.write("a", "1\n")
    howdah.environment |= {"LAKE_KEY": KEY}
    flags = [f"-Dhowdah.azure.endpoint={azure.server.endpoint}"]
    flags += ["-Dfs.azure.account.key=${env.LAKE_KEY}"]
    howdah.ok("connection", "add", "lake", f"wasbs://{ACCOUNT}.blob.core.windows.net", *flags)
    path = f"lake:/{azure.bucket}{azure.path('a')}"
    assert howdah.ok("list", path, env=NO_VARIABLE).column("path") == [path]


def test_a_customers_own_key_is_refused(howdah, azure):
    key = f"fs.azure.encryption.encoded.client-provided-key.{ACCOUNT}.dfs.core.windows.net"
    refused = howdah("write", azure.url("f"), f"-D{key}={KEY}", stdin="1")
    assert "client-provided-key" in refused.stderr and azure.files() == {}


def test_a_container_is_never_deleted(howdah, azure):
    azure.write("a")
    assert howdah("delete", f"wasb:///{azure.bucket}", "--recursive").status != 0
    assert azure.exists("a")


def test_folder_markers_are_directories_and_go_with_them(howdah, azure):
    azure.populate({"empty/": "", "logs/": "", "logs/a": "1", "logs.txt": "2", "logs2/a": "3"})
    listed = howdah.ok("list", azure.url())
    kinds = dict(zip(listed.column("name"), listed.column("type"), strict=True))
    assert [name for name in kinds if kinds[name] == "directory"] == ["empty", "logs", "logs2"]
    assert len(listed.lines) == 4
    howdah.ok("delete", azure.url("logs"), azure.url("empty"), "--recursive")
    assert azure.keys(azure.key() + "/") == [azure.key("logs.txt"), azure.key("logs2/a")]


def test_a_batch_has_an_outcome_for_each_blob(howdah, azure):
    azure.touch(f"f{i:02}" for i in range(60))
    lease = {"x-ms-lease-action": "acquire", "x-ms-lease-duration": "-1"}
    azure.server.request("PUT", azure.blob("f40"), {"comp": "lease"}, lease, b"")
    result = howdah("delete", azure.url(), "--glob=f*", status=1)
    [failed] = (line for line in result.lines if line["status"] == "failed")
    assert (failed["name"], failed["error"]["code"]) == ("f40", "busy")
    deleted = {line["name"] for line in result.lines if line["status"] == "deleted"}
    assert deleted == {f"f{i:02}" for i in range(60)} - set(azure.tree())


def test_appending_to_a_block_blob_adds_blocks_and_keeps_its_properties(howdah, azure):
    given = {"x-ms-blob-content-type": "text/csv", "x-ms-meta-source": "crm", "x-ms-tags": "a=b"}
    azure.server.put(azure.blob("log"), b"1\n", given)
    for line in ("22\n", "333\n"):
        howdah.ok("write", azure.url("log"), stdin=line)
    assert azure.read("log") == b"1\n22\n333\n"
    assert block_sizes(azure, "log") == [2, 3, 4]
    headers = azure.server.request("HEAD", azure.blob("log")).headers
    kept = [headers[name] for name in ("content-type", "x-ms-meta-source", "x-ms-tag-count")]
    assert kept == ["text/csv", "crm", "1"]


@pytest.mark.parametrize("id_size", [4, 48])
def test_appending_builds_on_another_clients_blocks(howdah, azure, id_size):
    name = base64.b64encode(b"i" * id_size).decode()
    azure.server.request("PUT", azure.blob("log"), {"comp": "block", "blockid": name}, body=b"1\n")
    blocks = f"<BlockList><Latest>{name}</Latest></BlockList>".encode()
    azure.server.request("PUT", azure.blob("log"), {"comp": "blocklist"}, body=blocks)
    howdah.ok("write", azure.url("log"), stdin="2\n")
    assert azure.read("log") == b"1\n2\n"


@pytest.mark.parametrize("size", [1024, pytest.param(17 * MIB, marks=pytest.mark.full)])
@pytest.mark.parametrize("kind", ["BlockBlob", "AppendBlob", "PageBlob"])
def test_each_type_of_blob_is_created_replaced_and_appended_to(howdah, azure, kind, size):
    first, second = (random.Random(seed).randbytes(size) for seed in (1, 2))
    typed = f"-Dhowdah.azure.blob.type={kind}"
    howdah.ok("write", azure.url("f"), typed, "--mode=create", stdin=bytes(512))
    howdah("write", azure.url("f"), typed, "--mode=create", stdin=first, status=1)
    howdah.ok("write", azure.url("f"), typed, "--mode=overwrite", stdin=first)
    howdah.ok("write", azure.url("f"), stdin=second)  # An append follows the blob's own type.
    assert blob_type(azure, "f") == kind
    assert azure.files() == {"f": first + second}
    copy = howdah.cwd / "copy"
    howdah.ok("write", f"file:{copy}", "--stdin", f"--body-from={azure.url('f')}", stdin=[{}])
    assert copy.read_bytes() == first + second


@pytest.mark.parametrize("kind", ["BlockBlob", "AppendBlob"])
def test_racing_appenders_lose_nothing(howdah, azure, kind):
    lines = [f"{i}\n" for i in range(8)]
    arguments = ("write", azure.url("log"), f"-Dhowdah.azure.blob.type={kind}")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda line: howdah.ok(*arguments, stdin=line), lines))
    assert sorted(azure.read("log").decode().splitlines(keepends=True)) == lines
    assert azure.tree() == ["log"]


def test_a_page_blob_is_never_padded(howdah, azure):
    typed = "-Dhowdah.azure.blob.type=PageBlob"
    result = howdah("write", azure.url("f"), typed, stdin="12345", status=1)
    assert "multiples of 512 bytes" in result.stderr
    assert azure.tree() == []


def test_hadoops_framed_page_blobs_are_refused_by_name(howdah, azure):
    howdah.ok("write", azure.url("wal/f"), "-Dhowdah.azure.blob.type=PageBlob", stdin=b"1\n" * 256)
    framed = f"-Dfs.azure.page.blob.dir={azure.path('wal')}"
    assert "fs.azure.page.blob.dir" in howdah("extract", azure.url("wal"), framed, status=1).stderr


@pytest.mark.parametrize("name", ["a\\b", "a.", "a./b"])
def test_a_name_that_the_service_would_change_is_refused(howdah, azure, name):
    result = howdah("write", azure.url(name), stdin="1")
    assert result.status != 0
    assert "Azure" in result.stderr
    assert azure.tree() == []
