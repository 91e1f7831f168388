"""Progress, colour, help, man pages, --verbose, Ctrl-C and closed pipes."""

import json
import re
import shlex
import signal
import socket
import subprocess

import pytest

from harness.proxy import ProxiedCluster
from harness.terminal import Terminal

BAR = r"[█·]{20}\S* +\d+%% [\d.]+ \w+ of %s, [\d.]+ \w+/s, \d+:\d\d left"
ERASE = "\r\x1b[K"


def commands(howdah):
    listing = howdah.ok("--help").text.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_a_copy_shows_a_bar_and_ctrl_c_cleans_up(howdah, local):
    local.write("from/big", bytes(64 << 20))
    with Terminal(howdah) as terminal:
        terminal.type(f"howdah copy {local.url('from')} {local.url('to')} --bandwidth 1M\n")
        assert "\x1b[36m" in terminal.wait_for(BAR % "64.0 MiB")
        terminal.type("\x03")
        terminal.wait_for(re.escape(ERASE))
        terminal.run("(exit $?)", status=130)
    assert local.tree("to") == []


def test_the_bar_stays_below_results_and_fits_a_narrow_terminal(howdah, local):
    local.touch([f"from/{n}" for n in range(4)], bytes(1 << 20))
    with Terminal(howdah, columns=30) as terminal:
        keys = f"NO_COLOR=1 howdah copy {local.url('from')} {local.url('to')} --bandwidth 2M"
        shown = terminal.run(keys, status=0)
    frames = re.findall(r"\r( *\d+% [^\r\n\x1b]*)\x1b\[K", shown)
    assert frames
    assert max(map(len, frames)) < 30
    assert len(re.findall(r"(?:\n|\r\x1b\[K)copied ", shown)) == 4


@pytest.mark.parametrize("command", ["extract", "load", "write", "write --body-from"])
def test_totals_are_known_for_files(howdah, hdfs, local, tmp_path, command):
    rows = b"1,abcde\n" * (1 << 20)
    local.write("rows.csv", rows)
    (howdah.cwd / "stall").write_text("head -c 4000000; exec sleep 600")
    with ProxiedCluster(hdfs.cluster, tmp_path / "conf") as proxied:
        howdah.environment |= proxied.environment()
        keys = {
            # The codec stops halfway.
            "extract": f"extract {local.url('rows.csv')} --codec-extension .csv --compress custom"
            " --codec-command 'sh stall' > /dev/null",
            "load": f"load {hdfs.path('t')} --input {local.path('rows.csv')}",
            "write": f"write {hdfs.path('f')} --mode create < {local.path('rows.csv')}",
            "write --body-from": f"write {hdfs.path('f')} --body-from {local.url('rows.csv')}",
        }[command]
        for proxy in proxied.namenodes.values():
            proxy.hold_at_reply("complete")
        with Terminal(howdah) as terminal:
            terminal.start(f"howdah {keys}")
            terminal.wait_for(BAR % "8.0 MiB")


@pytest.mark.parametrize(
    ("keys", "hold", "shown"),
    [
        ("info", ("getListing", 3), r"\d+ done, 0 B, \d+/s, 0:0\d"),
        ("delete --permanent --contents", ("delete", 150), r"\d+ done, 0 B, \d+/s, 0:0\d"),
        (
            "delete --permanent --contents --max-files 999",
            ("delete", 150),
            r"% \d+ of 200 files, \d+/s",
        ),
    ],
)
def test_walks_show_a_rate(howdah, hdfs, tmp_path, keys, hold, shown):
    hdfs.touch(f"{n}" for n in range(200))
    with ProxiedCluster(hdfs.cluster, tmp_path / "conf") as proxied:
        howdah.environment |= proxied.environment()
        for proxy in proxied.namenodes.values():
            proxy.hold_at_reply(*hold)
        with Terminal(howdah) as terminal:
            terminal.start(f"howdah {keys} {hdfs.path()} > /dev/null")
            terminal.wait_for(shown)
            for proxy in proxied.namenodes.values():
                proxy.release()
            assert ERASE in terminal.finish(status=0)


@pytest.mark.parametrize("keys", ["TERM=dumb {}", "{} 2>&1 | cat", "{} & wait"])
def test_no_progress_where_it_would_be_in_the_way(howdah, local, keys):
    local.write("big", bytes(3 << 19))
    copy = f"howdah copy {local.url('big')} {local.url('copy')} --bandwidth 1M"
    with Terminal(howdah) as terminal:
        assert "/s" not in terminal.run(keys.format(copy), status=0).split("ended-with-$?.")[-1]


def test_colour_is_for_terminals_that_want_it(howdah):
    assert "\x1b" not in howdah.ok("list", "--help", env={"TERM": "xterm"}).text
    with Terminal(howdah) as terminal:
        assert "\x1b[1mExamples:" in terminal.run("howdah list --help")
        assert "\x1b[1mExamples:" in terminal.run("NO_COLOR= howdah list --help")
        assert "\nExamples:" in terminal.run("NO_COLOR=1 howdah list --help")


def test_each_command_has_examples_whose_options_exist(howdah):
    helps = {name: howdah.ok("help", name).text for name in commands(howdah)}
    for name, text in helps.items():
        examples = text.split("\nExamples:\n")[1].split("\n\n")[0]
        assert f"howdah {name}" in examples
        for used, arguments in re.findall(r"howdah (\w+)([^|;\n]*)", examples):
            for flag in re.findall(r" (--[a-z-]+)", arguments):
                assert re.search(rf"^  (-., )?{flag}\b", helps[used], re.MULTILINE), (used, flag)


def test_man_pages_hold_every_option(howdah, tmp_path):
    howdah.ok("help", "--man-dir", tmp_path / "man1")
    assert (tmp_path / "man1/howdah.1").read_text() == howdah.ok("help", "--man").text
    for name in commands(howdah):
        page = (tmp_path / f"man1/howdah-{name}.1").read_text()
        assert page == howdah.ok("help", "--man", name).text
        requests = {line.split()[0] for line in page.splitlines() if line.startswith((".", "'"))}
        assert requests <= {".TH", ".SH", ".TP", ".PP", ".BR", ".nf", ".fi", ".nh", ".ad"}
        for flag in re.findall(r"^  (--[a-z-]+)", howdah.ok("help", name).text, re.MULTILINE):
            assert flag.replace("-", r"\-") in page
    assert r"\-\-null \(aq\eN\(aq" in (tmp_path / "man1/howdah-load.1").read_text()


def test_verbose_tells_what_was_read_and_reached_and_no_secret(howdah, hdfs):
    howdah.ok("connection", "add", "prod")
    url = hdfs.url().replace("://", "://etl:hunter2@")
    assert howdah.ok("list", url).stderr == ""
    told = howdah.ok("list", url, "-v", "-D", "some.setting=hunter2").stderr
    for words in (
        "read /",
        "core-site.xml",
        "-D sets some.setting",
        "acting as etl",
        "connected to",
    ):
        assert words in told
    assert "hunter2" not in told
    told = howdah.ok("list", f"prod:{hdfs.path()}", "--verbose").stderr
    assert re.search(r"^howdah: \[\d+\.\d{3}\] loaded .*howdah-yaml.so$", told, re.MULTILINE)


def test_verbose_tells_of_failovers_and_retries(howdah, hdfs):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{unused.getsockname()[1]}"
        retried = howdah("list", f"hdfs://{dead}/", "-v", "--retries=2", "--retry-interval=1ms")
        assert retried.stderr.count(f"retrying at {dead}") == 2
        live = hdfs.cluster.url.removeprefix("hdfs://")
        settings = [
            "-Ddfs.nameservices=pair",
            "-Ddfs.ha.namenodes.pair=a,b",
            f"-Ddfs.namenode.rpc-address.pair.a={dead}",
            f"-Ddfs.namenode.rpc-address.pair.b={live}",
            "-Ddfs.client.failover.proxy.provider.pair=ConfiguredFailoverProxyProvider",
        ]
        told = howdah.ok("list", f"hdfs://pair{hdfs.path()}", "-v", *settings).stderr
    assert f"failing over to {live}" in told


@pytest.mark.parametrize(
    "line",
    [
        "list URL",
        "info URL",
        "delete URL --glob * --keep-last 1",
        "write URL --mode create",
        "copy URL ./copy",
        "extract URL --output rows.csv",
        "load URL",
        "splits URL",
        "doctor URL",
    ],
)
def test_ctrl_c_ends_the_wait_for_a_server(howdah, line):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"hdfs://127.0.0.1:{silent.getsockname()[1]}/data"
        running = howdah.popen(*line.replace("URL", url).split())
        silent.settimeout(60)
        with silent.accept()[0]:
            running.process.send_signal(signal.SIGINT)
            assert running.finish().status == 130
    assert list(howdah.cwd.iterdir()) == []


@pytest.mark.parametrize(
    "line", ["list URL", "info URL", "extract URL", "delete URL --contents --dry-run", "help list"]
)
def test_a_closed_pipe_ends_quietly(howdah, local, line):
    local.write("rows.csv", "1,2\n")
    command = shlex.join([str(howdah.binary), *line.replace("URL", local.url()).split()])
    # The loop ends once the reader has gone.
    script = f"{{ while (echo) do :; done 2>/dev/null; {command}; echo $? >&2; }} | true"
    ran = subprocess.run(
        ["bash", "-c", script], env=howdah.environment, capture_output=True, timeout=60, check=True
    )
    assert ran.stderr == b"141\n"


def test_ctrl_c_before_a_delete_was_sent_leaves_no_doubt(howdah):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        running = howdah.popen("delete", "--stdin", "--permanent")
        running.send([{"path": f"hdfs://127.0.0.1:{silent.getsockname()[1]}/data"}])
        silent.settimeout(60)
        with silent.accept()[0]:
            running.process.send_signal(signal.SIGINT)
            result = running.finish()
    assert (result.status, result.text, result.stderr) == (130, "", "")


def test_ctrl_c_does_not_wait_for_a_reader_that_takes_nothing(howdah, local):
    local.write("rows.csv", "1,2\n" * (1 << 20))
    running = howdah.popen("extract", local.url())
    running.read_line()
    running.process.send_signal(signal.SIGINT)
    assert running.process.wait(60) == 130


def test_text_that_only_resembles_a_password_is_kept(howdah, local):
    texts = [
        "hdfs://nn:8020/a@b",
        "http://host:80 is down, mail a@b",
        "http://host:80?to=a@b",
        "http://host: ask a@b",
        "hdfs://[::1]:8020/a@b",
        "db://one:1,two:2/a@b",
        "abfs://box@lake/a:b@c",
        "file:///a:b@c",
    ]
    messages = [{"path": local.write("f"), "text": text} for text in texts]
    assert howdah.ok("list", "--stdin", stdin=messages).column("text") == texts


@pytest.mark.parametrize("password", ["hunter2", "hun@ter2", "1hunter2", 'hun"ter2', "hun ter2"])
def test_a_password_in_a_message_is_not_echoed(howdah, hdfs, tmp_path, password):
    hdfs.write("a@b", "x")
    url = hdfs.url("a@b").replace("://", f"://etl:{password}@")
    headers = {"source": url, "nested": {"urls": [f"see {url}"]}, "plain": hdfs.url("a@b")}
    messages = [
        headers | {"path": url},
        headers | {"path": url + "/missing"},
        headers | {"status": "failed", "error": {"message": url}},
    ]
    text = "".join(json.dumps(each) + "\n" for each in messages)
    for lines in (text, text.replace("/", "\\/")):
        result = howdah.ok("list", "--stdin", stdin=lines)
        assert "ter2" not in result.text + result.stderr
        assert result.column("plain") == [hdfs.url("a@b")] * 3
        assert result.lines[2]["error"] == {"message": result.lines[2]["source"]}
    # What is printed still leads to the same file.
    assert howdah.ok("list", result.lines[0]["source"]).column("name") == ["a@b"]

    errors = tmp_path / "errors"
    failed = howdah(
        "write", "${source}/x", "--stdin", "--errors", errors, stdin=[headers], status=1
    )
    written = howdah.ok("write", "${source}2", "--stdin", stdin=[headers | {"body": url}])
    assert "ter2" not in failed.stderr + errors.read_text() + written.text
    assert hdfs.read("a@b2").decode() == url
