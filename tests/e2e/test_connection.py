"""Saved connections: the file, and NAME:/path in the commands."""

import stat
from pathlib import Path

import pytest

from harness.places import HdfsPlace
from harness.profiles import COLLEAGUE, PROXY_USER, STRANGER, USER
from harness.security import NO_TICKET, conf_with_nameservice, noise
from harness.site_files import write_settings

#: Only ever saved, never contacted.
URI = "hdfs://127.0.0.1:8020"
SECRET = "hunter2-x"


@pytest.fixture
def file(howdah):
    path = Path(howdah.environment["HOME"], ".config/howdah/connections.yaml")
    # So that `add` finds no configuration to write down.
    for site_file in Path(howdah.environment["HADOOP_CONF_DIR"]).iterdir():
        site_file.unlink()
    return path


def add(howdah, *arguments, **options):
    return howdah.ok("connection", "add", *arguments, **options).lines[0]


def saved(howdah, **options):
    return howdah.ok("connection", "list", **options).lines


def edit(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


# The file.


def test_add_list_and_remove(howdah, file):
    assert saved(howdah) == [] and not file.parent.exists()
    add(howdah, "Prod", URI, "--user=etl", "--retries=2", "-Ddfs.replication=2")
    add(howdah, "lab", "--fs", URI)
    prod = {"name": "Prod", "uri": URI, "user": "etl", "retries": "2"}
    assert saved(howdah) == [
        prod | {"settings": {"dfs.replication": "2"}},
        {"name": "lab", "uri": URI},
    ]
    assert file.read_text().startswith("version: 1\n")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "user etl" in howdah.ok("connection", "list", "--format=table").text

    assert "--replace" in howdah("connection", "add", "prod", URI, status=1).stderr
    add(howdah, "prod", URI, "--replace")
    howdah.ok("connection", "remove", "LAB")
    assert saved(howdah) == [{"name": "prod", "uri": URI}]
    for action in ("remove", "test"):
        howdah("connection", action, "lab", status=3)


def test_where_the_file_is(howdah, file, tmp_path):
    add(howdah, "a", URI, env={"XDG_CONFIG_HOME": str(tmp_path)})
    target = tmp_path / "howdah/connections.yaml"
    (tmp_path / "link").symlink_to(target)
    target.chmod(0o644)
    add(howdah, "b", URI, env={"HOWDAH_CONNECTIONS": "link"})
    assert (tmp_path / "link").is_symlink() and not file.exists()
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    assert len(saved(howdah, env={"HOWDAH_CONNECTIONS": str(target)})) == 2


def test_add_writes_down_what_it_takes_from_its_surroundings(howdah, file, tmp_path):
    write_settings(tmp_path / "conf", {"fs.defaultFS": URI})
    variables = {"HADOOP_CONF_DIR": "conf", "HADOOP_USER_NAME": "u", "HADOOP_PROXY_USER": "p"}
    expected = {"name": "a", "uri": URI, "conf": f"{tmp_path}/conf", "status": "saved"}
    assert add(howdah, "a", env=variables) == expected | {"user": "u", "proxy-user": "p"}
    assert "proxy-user" not in add(howdah, "b", "--user=own", env=variables)


@pytest.mark.parametrize(
    ("key", "given", "expected"),
    [
        ("keytab", "./k", "{}/k"),
        ("password-file", "p", "{}/p"),
        ("ticket-cache", "FILE:t", "FILE:{}/t"),
        ("ticket-cache", "KEYRING:session:t", "KEYRING:session:t"),
        ("conf", "c/core-site.xml, c/hdfs-site.xml", "{0}/c/core-site.xml,{0}/c/hdfs-site.xml"),
    ],
)
def test_local_paths_are_saved_absolute(howdah, file, tmp_path, key, given, expected):
    write_settings(tmp_path / "c", {})
    add(howdah, "a", URI, "--principal=etl", f"--{key}", given)
    assert saved(howdah)[0][key] == expected.format(tmp_path)


def test_any_text_survives(howdah, file):
    texts = ["null", "~", "a: b # c", "- x", "'\"\\", "é\n\t😀", "*x", "{a}", "007", "", "\x1b\x7f"]
    settings = {f"my.setting{i}": text for i, text in enumerate(texts)}
    add(howdah, "null", URI, *(f"-D{key}={text}" for key, text in settings.items()))
    assert saved(howdah) == [{"name": "null", "uri": URI, "settings": settings}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["S3", URI], "is a scheme"),
        (["file", URI], "is a scheme"),
        (["a/b", URI], "a connection's name"),
        ([f"hdfs://u:{SECRET}@127.0.0.1"], "a connection's name"),
        (["a"], "give the cluster's URI"),
        (["a", f"{URI}/data"], "whole file system"),
        (["a", "file:///"], "must name a cluster"),
        (["a", f"hdfs://u:{SECRET}@127.0.0.1"], "in the clear"),
        (["a", URI, f"-Dfs.s3a.secret.key={SECRET}"], "looks like a secret"),
        (["a", URI, f"-Dhadoop.tokens={SECRET}"], "looks like a secret"),
        (["a", URI, f"-Dmy.password=${{env.X:-{SECRET}}}"], "looks like a secret"),
        (["a", URI, f"-Dmy.url=https://u:{SECRET}@127.0.0.1"], "looks like a secret"),
        (["a", URI, "--principal=p", f"--password-env={SECRET}"], "name of a variable"),
        (["a", URI, f"-Dmy.url=https://127.0.0.1/?sig={SECRET}"], "looks like a secret"),
        (["a", f"hdfs://localhost?token={SECRET}"], "must name a cluster"),
        (["a", URI, "--keytab=k"], "needs --principal"),
        (["a", URI, "--conf=missing"], "missing"),
    ],
)
def test_what_is_refused(howdah, file, arguments, cause):
    result = howdah("connection", "add", *arguments, status=2)
    assert cause in result.stderr and SECRET not in result.stderr
    assert not file.exists()


def test_references_to_secrets_are_saved(howdah, file):
    settings = {
        "my.password": "${env.PASSWORD}",
        "hadoop.security.key.provider.path": "kms://https@127.0.0.1:9600/kms",
        "hadoop.security.token.service.use_ip": "false",
    }
    flags = [
        "--principal=p",
        "--password-env=PASSWORD",
        *map("-D{0[0]}={0[1]}".format, settings.items()),
    ]
    assert add(howdah, "a", URI, *flags, env={"PASSWORD": SECRET})["settings"] == settings
    assert SECRET not in file.read_text()


def test_adds_at_the_same_time_lose_nothing(howdah, file):
    names = [f"c{i:02}" for i in range(12)]
    running = [howdah.popen("connection", "add", name, URI) for name in [*names, names[0]]]
    assert sorted(each.finish().status for each in running) == [0] * len(names) + [1]
    assert sorted(each["name"] for each in saved(howdah)) == names


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_hand_edited_file_keeps_its_comments(howdah, file, start, end):
    lines = [
        "# Ours.",
        "connections:",
        "    old:",
        f"        uri: {URI}",
        "    # Kept.",
        "    kept:",
    ]
    edit(file, start + end.join([*lines, f"        uri: {URI}  # Also kept."]))
    add(howdah, "new", URI)
    howdah.ok("connection", "remove", "old")
    assert [each["name"] for each in saved(howdah)] == ["kept", "new"]
    assert file.read_text().count("#") == 3


def test_a_file_in_flow_style_is_rewritten(howdah, file):
    edit(file, f'{{connections: {{a: &a {{uri: "{URI}"}}, b: *a}}}}')
    howdah.ok("connection", "remove", "a")
    assert saved(howdah) == [{"name": "b", "uri": URI}]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("keytabs: /k", 'unknown key "keytabs"'),
        ("keytab: k", "keytab must be an absolute path"),
        ("retries: many", "retries"),
        ("user: [a, b]", "user takes one value"),
        ("user:", "user is empty"),
        (f"uri: {URI}", "uri is on line 3 already"),
        (f"password: {SECRET}", 'unknown key "password"'),
        (f"settings: {{my.secret: {SECRET}}}", "my.secret looks like a secret"),
    ],
)
def test_a_wrong_entry_is_named_by_its_line_and_harms_no_other(howdah, file, line, cause):
    edit(file, f"connections:\n  bad:\n    uri: {URI}\n    {line}\n")
    assert f"{file}:4: {cause}" in howdah("list", "bad:/", status=2).stderr
    add(howdah, "good", URI)
    listed = howdah("connection", "list", status=2)
    assert [each.get("status") for each in listed.lines] == ["failed", None]
    assert SECRET not in listed.text + listed.stderr and line in file.read_text()
    howdah.ok("connection", "remove", "bad")
    assert saved(howdah) == [{"name": "good", "uri": URI}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("later: 1\nversion: 2\n", ':2: the version is "2"'),
        ("version: 1\nprod:\n", ':2: unknown key "prod"'),
        ("connections:\n  a:\n  A:\n", ":3: A is on line 2 already"),
        ("connections:\n  a: b: c\n", ":2: cannot be read as YAML"),
        ("connections:\r  a: b: c\r", ":2: cannot be read as YAML"),
        ("connections:\n\ta:\n\t\turi: /x\n", "indent with spaces, not tabs"),
        ("connections: &a\n  a: *a\n", "levels"),
        ("connections:\n---\nconnections:\n", "a second document"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone(howdah, file, text, cause):
    edit(file, text)
    assert cause in howdah("connection", "add", "new", URI, status=2).stderr
    assert file.read_bytes() == text.encode()


def test_a_run_without_connections_neither_reads_the_file_nor_loads_yaml(howdah, file, hdfs):
    edit(file, "]")
    loader = {"LD_DEBUG": "files"}
    assert "yaml-cpp" not in howdah.ok("list", hdfs.url(), env=loader).stderr
    assert "yaml-cpp" in howdah("list", "a:/", env=loader, status=2).stderr


# Paths.


@pytest.fixture
def prod(howdah, hdfs):
    """The test's directory, by a connection. Nothing else tells howdah of the cluster."""
    add(howdah, "Prod")
    howdah.environment |= {"HADOOP_CONF_DIR": "/nonexistent", "HADOOP_USER_NAME": STRANGER}
    return f"Prod:{hdfs.path()}"


def test_every_command_takes_and_prints_the_name(howdah, hdfs, prod):
    messages = [{"name": "a b%", "body": "1,2\n"}]
    written = howdah.ok("write", f"{prod}/in/${{name}}", "--stdin", stdin=messages)
    assert written.column("target") == [f"{prod}/in/a b%"]
    assert howdah.ok("info", f"{prod}/in").column("path") == [f"{prod}/in"]
    howdah.ok("load", f"{prod}/table", stdin=howdah.ok("extract", f"{prod}/in").stdout)
    assert howdah.ok("extract", f"{prod}/table").text == "1,2\n"
    assert f"{prod}/missing" in howdah("list", f"{prod}/missing", status=3).stderr

    listed = howdah.ok("list", "prod:" + hdfs.path("in").removeprefix(f"/user/{USER}/"))
    assert listed.column("path") == [f"{prod}/in/a b%"]
    deleted = howdah.ok("delete", "--stdin", stdin=listed.stdout)
    assert deleted.column("trash") == [f"Prod:{hdfs.trash('in/a b%')}"]
    assert hdfs.files("in") == {}
    howdah.ok("restore", stdin=deleted.stdout)
    assert hdfs.read("in/a b%") == b"1,2\n"


@pytest.mark.parametrize("path", ["prod:", "prod://user/etl", "prod:/", "other:/a"])
def test_a_path_that_may_be_a_slip_is_refused(howdah, prod, path):
    result = howdah("delete", path, "--recursive", "--dry-run")
    assert result.status in (1, 2) and "would-delete" not in result.text


def test_nothing_overrides_its_identity(howdah, hdfs, prod):
    variables = {"HADOOP_PROXY_USER": COLLEAGUE, "HADOOP_TOKEN_FILE_LOCATION": "/nonexistent"}
    flags = [
        "--user",
        PROXY_USER,
        "-Ddfs.replication=2",
        "-Dhadoop.security.authentication=kerberos",
    ]
    result = howdah.ok("write", f"{prod}/a", *flags, stdin="x", env=variables)
    assert "was not used" in result.stderr
    status = hdfs.oracle.stat(hdfs.path("a"))
    assert (status.owner, status.replication) == (USER, 2)
    assert howdah.ok("list", prod, "-Ddfs.replication=2", "--retries=1").stderr == ""


def test_a_file_is_not_appended_to_itself_under_another_name(howdah, hdfs, cluster, prod):
    source = hdfs.write("a", b"once")
    result = howdah(
        "write", f"{prod}/a", "--body-from", source, env=cluster.environment(), status=1
    )
    assert "itself" in result.stderr and hdfs.read("a") == b"once"


def test_connection_test(howdah, prod):
    findings = howdah.ok("connection", "test", "prod").lines
    assert (findings[0]["check"], findings[0]["subject"]) == ("connection", "Prod")
    assert [each["subject"] for each in findings if each["check"] == "identity"] == [USER]
    assert any(each["message"].startswith("active") for each in findings)


# Two secured clusters that both call themselves "shared".


@pytest.fixture
def twins(howdah, clusters, tmp_path):
    """A directory on each, both with the same path. A is USER by keytab, B COLLEAGUE by ticket."""
    first, second = clusters["secure"], clusters["secure-ha"]
    a = HdfsPlace(first)
    b = HdfsPlace(second, a.path())
    b.chmod("", 0o777)
    howdah.environment |= NO_TICKET | {"KRB5_CONFIG": f"{first.kdc.config}:{second.kdc.config}"}
    keytab = ["--principal", first.kdc.principal(USER), "--keytab", first.kdc.keytab(USER)]
    add(howdah, "A", "--conf", conf_with_nameservice(first, "shared", tmp_path / "a"), *keytab)
    ticket = ["--ticket-cache", second.kdc.cache(COLLEAGUE)]
    add(howdah, "B", "--conf", conf_with_nameservice(second, "shared", tmp_path / "b"), *ticket)
    assert {each["uri"] for each in saved(howdah)} == {"hdfs://shared"}
    yield a, b
    for place in (a, b):
        place.oracle.superuser.delete(place.path())


def test_one_process_is_two_users_on_two_clusters_of_one_name(howdah, twins):
    a, b = twins
    contents = {"A": noise(300_000), "B": noise(200_000)}
    a.write("source", contents["A"])
    b.write("source", contents["B"])
    messages = [
        {"from": f"{source}:{a.path('source')}", "to": f"{target}:{a.path(f'copy{i}')}"}
        for i in range(3)
        for source, target in ("AB", "BA")
    ]
    written = howdah.ok("write", "${to}", "--stdin", "--body-from=${from}", stdin=messages)
    assert written.column("target") == [each["to"] for each in messages]
    for place, owner, content in ((a, USER, contents["B"]), (b, COLLEAGUE, contents["A"])):
        for name in ("copy0", "copy1", "copy2"):
            assert place.read(name) == content
            assert place.oracle.stat(place.path(name)).owner == owner

    deleted = howdah.ok("delete", f"A:{a.path('copy0')}", f"B:{a.path('copy1')}")
    assert [each.split("/.Trash")[0] for each in deleted.column("trash")] == [
        f"A:/user/{USER}",
        f"B:/user/{COLLEAGUE}",
    ]
    assert a.tree() == ["copy1", "copy2", "source"] and b.tree() == ["copy0", "copy2", "source"]


def test_copy_goes_between_two_realms_at_the_same_path(howdah, twins):
    a, b = twins
    files = {"small": b"1", "sub/large": noise(3_000_000)}
    a.populate({f"t/{name}": data for name, data in files.items()})
    paths = (f"A:{a.path('t')}", f"B:{a.path('t')}")
    assert howdah.ok("copy", *paths).column("status") == ["copied"] * 2
    assert b.files("t") == files
    assert b.oracle.stat(b.path("t/small")).owner == COLLEAGUE
    assert howdah.ok("copy", *paths).column("status") == ["skipped"] * 2


def test_a_connection_uses_only_the_tokens_that_it_names(howdah, clusters, twins, tmp_path):
    _, b = twins
    cluster = clusters["secure-ha"]
    tokens = b.oracle.as_user(COLLEAGUE).fetch_token(tmp_path / "tokens")
    variables = cluster.environment() | {"HADOOP_TOKEN_FILE_LOCATION": str(tokens)}
    add(howdah, "ticket", env=variables)
    add(howdah, "token", "-Dhadoop.token.files=tokens", env=variables)
    for name, owner in (("ticket", USER), ("token", COLLEAGUE)):
        howdah.ok("write", f"{name}:{b.path(name)}", stdin="x", env=variables, cwd=Path("/"))
        assert b.oracle.stat(b.path(name)).owner == owner


def test_two_tokens_of_one_name_are_not_put_in_one_file(howdah, twins, tmp_path):
    result = howdah("token", "get", "tokens", "--cluster=A:/", "--cluster=B:/", status=2)
    assert "ha-hdfs:shared" in result.stderr and not (tmp_path / "tokens").exists()
