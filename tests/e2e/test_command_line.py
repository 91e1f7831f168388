"""What all commands share: arguments, output, exit statuses and messages."""

import contextlib
import fcntl
import json
import os
import pty
import re
import select
import signal
import subprocess
import termios

import pytest


def run_with(howdah, *arguments, **streams):
    """For tests that need other descriptors than pipes."""
    return subprocess.run(
        [howdah.binary, *arguments],
        env=howdah.environment,
        cwd=howdah.cwd,
        stderr=subprocess.PIPE,
        timeout=60,
        check=False,
        **streams,
    )


def test_every_command_has_help(howdah):
    commands = re.findall(r"^  ([a-z]+)  ", howdah.ok("--help").text, re.MULTILINE)
    assert "write" in commands
    for command in commands:
        text = howdah.ok(command, "--help").text
        assert f"Usage: howdah {command}" in text
        assert max(map(len, text.splitlines())) <= 100
        assert howdah.ok("help", command).text == text
    assert re.fullmatch(r"howdah \d+\.\d+\.\d+\n", howdah.ok("--version").text)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Usage"),
        (["wirte"], "no command 'wirte'"),
        (["--fs", "file:/", "write"], "command comes first"),
        (["write", "./f", "--nope"], "no option --nope"),
        (["write", "./f", "--mode"], "--mode needs a value"),
        (["write", "./f", "--mode", "add"], "append, create, overwrite"),
        (["write", "./f", "--mode", "append", "--mode", "create"], "give it once"),
        (["write", "./f", "./g"], "1 more argument"),
        (["write", ""], "TEMPLATE is empty"),
        (["write", "./f", "--retries", "-1"], "whole number"),
        (["write", "./f", "--retry-interval", "5"], "not a duration"),
        (["write", "./f", "--format", "csv"], "table, jsonl"),
        (["write", "./f", "--errors", "e"], "--stdin"),
        (["write", "./f", "--stdin", "--user", "${owner}"], "whole run"),
        (["write", "./f", "--report", "no/such/dir"], "no/such/dir"),
    ],
)
def test_wrong_usage_does_nothing(howdah, tmp_path, arguments, words):
    result = howdah(*arguments, status=2)
    assert words in result.stderr
    assert result.stdout == b""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("value", ["[a,b]", "[[aa]]", "[]", "{}", "%%", "", "a=", "-x", "--"])
def test_values_arrive_as_they_were_typed(howdah, local, value):
    howdah.ok("write", "--separator", value, local.url("a"))
    howdah.ok("write", f"--separator={value}", local.url("b"))
    assert local.files() == {"a": value.encode(), "b": value.encode()}


def test_a_path_may_follow_two_dashes(howdah, tmp_path):
    howdah.ok("write", "--fs", "file:///", "--", "--[a]", stdin="x")
    assert (tmp_path / "--[a]").read_text() == "x"


@pytest.mark.parametrize(
    "arguments",
    [
        ["ftp://me:hunter2@host/a"],
        ["s3://me:hun/hunter2@bucket/a"],
        ["s3://me:hunter2@bucket/<nope>"],
        ["s3://me:hunter2@bucket/${missing}"],
        ["wasb://host/<nope>?sv=1&sig=hunter2"],
        ["./f", "--password=hunter2"],
        ["./f", "-D", "fs.s3a.secret.key", "hunter2"],
        ["./f", "--mode", "-Dfs.s3a.secret.key=hunter2"],
        ["f", "--fs", "ftp://me:hunter2@host"],
    ],
)
def test_secrets_are_not_printed(howdah, tmp_path, arguments):
    (tmp_path / "report").touch()
    result = howdah("write", "--report", "report", *arguments)
    assert result.status != 0
    assert "hunter2" not in result.stderr + result.text + (tmp_path / "report").read_text()


def test_secrets_are_not_printed_with_failed_messages(howdah, tmp_path):
    arguments = ["write", "s3://me:hunter2@bucket/${missing}", "--stdin", "--on-error", "continue"]
    result = howdah(*arguments, stdin=[{"body": ""}], status=1)
    assert result.column("status") == ["failed"]
    assert "hunter2" not in result.stderr + result.text


def test_the_report_has_totals_and_the_error(howdah, local, tmp_path):
    arguments = ["write", local.url("${k}"), "--stdin", "--report", "report"]
    howdah(*arguments, stdin=[{"k": "a", "body": "123"}, {"body": ""}], status=1)
    report = json.loads((tmp_path / "report").read_text())
    assert list(report) == ["path", "count", "bytes", "seconds", "error"]
    assert (report["count"], report["bytes"]) == (1, 3)
    assert list(report["error"]) == ["category", "code", "level", "type", "message", "trace"]
    howdah.ok(*arguments)
    assert json.loads((tmp_path / "report").read_text())["error"] is None


def test_a_terminal_gets_a_table_without_control_characters(howdah, local):
    controller, terminal = pty.openpty()
    run_with(howdah, "write", local.url("a\x1b[2Jb"), input=b"", stdout=terminal)
    shown = os.read(controller, 4096).decode()
    os.close(controller)
    os.close(terminal)
    assert shown.split() == ["written", local.url(r"a\x1b[2Jb")]


def test_progress_shows_on_a_terminal_and_is_erased(howdah, local):
    controller, terminal = pty.openpty()
    with subprocess.Popen(
        [howdah.binary, "write", local.url("f")],
        env=howdah.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0),  # noqa: PLW1509
    ) as process:
        process.stdin.write(b"12345")
        process.stdin.flush()
        assert select.select([controller], [], [], 60)[0]
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # The end of a terminal's output.
        while chunk := os.read(controller, 4096):
            shown += chunk
    os.close(controller)
    assert b"5 B" in shown
    assert shown.endswith(b"\r\x1b[K")


def test_output_that_cannot_be_written_is_a_failure(howdah, local):
    with open("/dev/full", "wb") as full:
        ran = run_with(howdah, "write", local.url("f"), input=b"x", stdout=full)
    assert ran.returncode == 1
    assert b"standard output: No space left" in ran.stderr


@pytest.mark.needs("open-files")
def test_a_reader_that_leaves_ends_the_run_quietly_with_its_files_closed(howdah, place):
    running = howdah.popen("write", place.url("f"), "--lines")
    running.process.stdout.close()
    running.send("a\n")
    assert running.process.wait(60) == 128 + signal.SIGPIPE
    assert running.finish().stderr == ""
    assert place.read("f") == b"a\n"
    assert place.kind == "local" or place.oracle.is_closed(place.path("f"))


def test_undone_messages_are_passed_on_untouched(howdah, local):
    statuses = ["failed", "skipped", "not-found", "outcome-unknown"]
    lines = "".join(f'{{"body": "x",  "status": "{status}"}}\n' for status in statuses)
    assert howdah.ok("write", local.url("f"), "--stdin", stdin=lines).text == lines
    assert local.tree() == []


def test_messages_may_come_as_an_editor_saves_them(howdah, local):
    lines = b'\xef\xbb\xbf{"body":"a"}\r\n\r\n  \n{"body":"b"}'
    assert len(howdah.ok("write", local.url("f"), "--stdin", stdin=lines).lines) == 2
    assert local.read("f") == b"ab"


def test_a_name_that_is_not_utf8_leads_back_to_its_file(howdah, local):
    name = os.fsdecode(b"caf\xe9")
    written = howdah.ok("write", local.url(name), stdin="a")
    assert written.column("target") == [local.url(name)]
    howdah.ok("write", "${target}", "--stdin", stdin=[written.lines[0] | {"body": "b"}])
    assert local.files() == {name: b"ab"}


def test_any_option_may_hold_a_template(howdah, local):
    url = local.write("f", "old")
    options = ["--stdin", "--mode", "${mode}", "--body-key", "${key}", "--on-error", "continue"]
    messages = [{"mode": mode, "key": "text", "text": "new"} for mode in ("no", "overwrite")]
    result = howdah("write", url, *options, stdin=messages, status=1)
    assert result.column("status") == ["failed", "written"]
    assert local.read("f") == b"new"


def test_the_errors_file_is_private_and_never_the_input(howdah, local, tmp_path):
    errors = tmp_path / "errors"
    errors.write_text("from an earlier run\n")
    arguments = ["write", local.url("${k}"), "--stdin", "--errors", "errors"]
    result = howdah(*arguments, stdin='{"body":"a"}\nnot json\n{"k":"b","body":"b"}', status=1)
    assert result.column("k") == ["b"]
    assert errors.stat().st_mode & 0o777 == 0o600
    failed = [json.loads(line) for line in errors.read_text().splitlines()]
    assert [list(message) for message in failed] == [["body", "error"], ["input", "error"]]

    with errors.open() as file:
        assert run_with(howdah, *arguments, stdin=file).returncode == 2
    assert len(errors.read_text().splitlines()) == 2
    howdah.ok(*arguments)
    assert errors.read_text() == ""


def test_a_line_past_the_limit_is_refused(howdah, local):
    result = howdah("write", local.url("f"), "--lines", stdin=b"a\n" + bytes(65 << 20), status=1)
    assert "line 2" in result.stderr
    assert "64.0 MiB" in result.stderr
    assert (len(result.lines), local.read("f")) == (1, b"a\n")


def test_a_missing_path_with_a_star_suggests_a_glob(howdah, local):
    assert "--glob" in howdah("list", local.url("*.csv"), status=3).stderr
    assert "--glob" not in howdah("list", local.url("a.csv"), status=3).stderr


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
@pytest.mark.parametrize("mode", ["ab", "wb"])
def test_a_name_for_standard_output_never_replaces_the_file_behind_it(howdah, local, name, mode):
    rows = local.write("rows", "1,a\n")
    os.symlink("/dev/stdout", local.path("link"))
    path = local.path(name) if name == "link" else name
    with open(local.path("log"), mode, buffering=0) as log:
        log.write(b"before\n")
        run_with(howdah, "extract", rows, "--output", path, stdout=log)
        run_with(howdah, "write", f"file:{path}", "--mode=overwrite", input=b"2,b\n", stdout=log)
        log.write(b"after\n")
    lines = local.read("log").splitlines()
    assert [x for x in lines if not x.startswith(b"{")] == [b"before", b"1,a", b"2,b", b"after"]


def test_a_pipe_is_not_called_missing(howdah):
    assert "is a pipe" in howdah("extract", "file:/dev/stdin", stdin="1,a\n", status=1).stderr


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("hdfs://etl:secret@nn/out", "plain local path"),
        ("prod:/out", "plain local path"),
        ("file:out", "plain local path"),
        ("~/out", "no shell has expanded"),
    ],
)
def test_an_own_file_is_never_made_in_a_directory_named_like_a_url(howdah, local, name, cause):
    local.populate({"t/a.csv": "1\n"})
    table = local.url("t")
    before = set(howdah.cwd.rglob("*"))
    for command in (
        *(("extract", table, each) for each in ("--output", "--state", "--rejects", "--report")),
        ("list", table, "--state"),
        ("list", "--stdin", "--errors"),
        ("load", local.url("new"), "--input"),
        ("token", "get"),
    ):
        refused = howdah(*command, name, status=2)
        assert cause in refused.stderr
        assert "secret" not in refused.stderr
    if not name.startswith("file:"):  # As in Hadoop's shell, that is a local path.
        assert howdah("dfs", "-getmerge", table, name).status != 0
    assert set(howdah.cwd.rglob("*")) == before


def test_an_own_file_may_have_a_colon_in_its_name(howdah, local):
    local.populate({"a.csv": "1\n"})
    for name in ("at-12:30.csv", "./prod:/a.csv", "days/12:/a.csv"):
        howdah.ok("extract", local.url("a.csv"), "--output", name)
        assert (howdah.cwd / name).read_text() == "1\n"


def test_no_library_is_torn_down_under_a_thread_that_was_left_behind(howdah, local):
    loader = howdah.ok("list", local.url(), env={"LD_DEBUG": "files"}).stderr
    assert "calling init" in loader and "calling fini" not in loader
