"""A writer and a job run for half an hour, while tickets, tokens and leases last for seconds."""

import json
import statistics
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from harness.command import Running
from harness.profiles import USER
from harness.security import NO_TICKET, new_principal, requests_to

TICKET_SECONDS = 15
BLOCK_TOKEN_SECONDS = 20
SETTINGS = (
    "-Dhowdah.lease.renewal=2s",
    # New blocks and new connections, so that tickets and tokens are needed again and again.
    "-Ddfs.blocksize=32768",
    "-Dipc.client.connection.maxidletime=500",
)
MESSAGES_A_SECOND = 20
#: How far a median may rise from the second fifth of the run to the last.
SLACK = {"memory in KiB": 2048, "threads": 2, "descriptors": 2}


@pytest.fixture
def cluster(clusters):
    return clusters["short-leases"]


@dataclass
class Watched:
    running: Running
    samples: dict[str, list[int]] = field(default_factory=lambda: {name: [] for name in SLACK})

    def feed(self, messages):
        """Returns once each message is acknowledged."""
        self.running.send(messages)
        for message in messages:
            result = self.running.read_message()
            assert (result["id"], result["status"]) == (message["id"], "written"), result

    def sample(self):
        process = Path(f"/proc/{self.running.process.pid}")
        status = dict(line.split(":") for line in (process / "status").read_text().splitlines())
        memory = sum(int(status[key].split()[0]) for key in ("RssAnon", "VmSwap"))
        self.samples["memory in KiB"].append(memory)
        self.samples["threads"].append(int(status["Threads"]))
        self.samples["descriptors"].append(len([*(process / "fd").iterdir()]))

    def fifths(self, name):
        values = self.samples[name]
        size = len(values) // 5
        return [statistics.median_low(values[n * size : (n + 1) * size]) for n in range(5)]


def log_messages(second):
    """Three files stay open, one gives way to the next, and one is closed and opened again."""
    names = ["a", "b", "c", f"minute-{second // 60}"] * (MESSAGES_A_SECOND // 4)
    names += ["seldom"] if second % 15 == 0 else []
    return [
        {"id": f"{second}.{n}", "file": name, "body": f"{second}.{n} {'x' * 150}\n"}
        for n, name in enumerate(names)
    ]


def write_job(path, hdfs):
    """Each message becomes a file, which is copied, read as rows, deleted and noted."""
    arrived, copied = hdfs.url("job/in/${id}.csv"), hdfs.url("job/copies/${id}.csv")
    steps = {
        "store": {"write": {"path": arrived, "stdin": True, "mode": "create"}},
        "copy": {"copy": {"source": arrived, "dest": copied}},
        "rows": {"extract": {"dir": copied, "output": f"{path.parent}/rows.csv"}},
        "find": {"list": {"path": arrived}},
        "clean": {"delete": {}},
        "note": {"write": {"path": hdfs.url("job/journal"), "lines": True}},
    }
    sources = [{}, *({"from": name} for name in steps)]
    chain = [{"name": name, **sources[n], **steps[name]} for n, name in enumerate(steps)]
    path.write_text(json.dumps({"steps": chain}))
    return path


def feed_slowly(writer, job, seconds):
    """Gives what each of the two has acknowledged."""
    logged, handled = [], []
    start = time.monotonic()
    while time.monotonic() - start < seconds:
        second = len(writer.samples["threads"])
        logged += (messages := log_messages(second))
        writer.feed(messages)
        if second % 2 == 0:
            handled.append({"id": str(second), "body": f"{second},reading\n"})
            job.feed(handled[-1:])
        time.sleep(max(0.1, start + second + 1 - time.monotonic()))
        writer.sample()
        job.sample()
    return logged, handled


def check_stored_once(hdfs, logged, handled):
    logs = {}
    for message in logged:
        logs.setdefault(message["file"], bytearray()).extend(message["body"].encode())
    assert hdfs.files("logs") == logs
    files = {f"{message['id']}.csv": message["body"].encode() for message in handled}
    assert hdfs.files("job/copies") == files
    assert hdfs.tree("job/in") == []
    noted = [json.loads(line)["id"] for line in hdfs.read("job/journal").splitlines()]
    assert noted == [message["id"] for message in handled]


@pytest.mark.full
def test_nothing_grows_and_every_message_is_there_once(howdah, hdfs, cluster, tmp_path, request):
    seconds = 60 * request.config.getoption("soak_minutes")
    kdc = cluster.kdc
    name = new_principal(kdc, max_life=TICKET_SECONDS)
    # The writer logs in again and again; the job has one ticket, which it must keep renewing.
    keytab = ["--principal", kdc.principal(name), "--keytab", kdc.keytab(name)]
    ticket = kdc.kinit(USER, f"FILE:{tmp_path}/ticket", life=TICKET_SECONDS, renewable=7 * 86400)
    commands = {
        "write": (["write", hdfs.url("logs/${file}"), "--stdin", *keytab], NO_TICKET),
        "run": (["run", write_job(tmp_path / "job.yaml", hdfs)], {"KRB5CCNAME": ticket}),
    }
    watched = {
        command: Watched(howdah.popen(*arguments, *SETTINGS, env=variables))
        for command, (arguments, variables) in commands.items()
    }
    with cluster.block_token_lifetime(BLOCK_TOKEN_SECONDS):
        logged, handled = feed_slowly(watched["write"], watched["run"], seconds)
        for each in watched.values():
            result = each.running.finish()
            assert (result.status, result.stdout) == (0, b""), result.stderr

    logins = requests_to(kdc, "AS_REQ", name)
    print(f"\n{len(logged)} messages written, {len(handled)} through the job, {logins} logins")
    rises = []
    for command, each in watched.items():
        for measure, slack in SLACK.items():
            medians = each.fifths(measure)
            print(f"{command}, {measure}: {medians}, at most {max(each.samples[measure])}")
            rises += [(command, measure)] if medians[-1] > medians[1] + slack else []
    check_stored_once(hdfs, logged, handled)
    assert (tmp_path / "rows.csv").read_text() == handled[-1]["body"]
    assert not rises
    assert logins >= seconds // (2 * TICKET_SECONDS)
    assert "has expired hard limit" not in cluster.namenodes[0].log.read_text()
