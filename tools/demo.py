"""Takes a small sample through the six operations, showing each command and what it prints."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness.cluster import Cluster
from harness.profiles import PROFILES, USER
from harness.site_files import write_settings

_SAMPLES = {
    "orders.csv": """\
id,customer,item,price
001,Aoki,green tea,4.50
002,"Smith, J.",coffee,3.10
003,Müller,,0.00
004,Okafor,"the ""large"" cocoa",5.25
""",
    "events.jsonl": """\
{"day": "2026-03-01", "body": "shop opened\\n"}
{"day": "2026-03-01", "body": "four orders taken\\n"}
{"day": "2026-04-01", "body": "stock counted\\n"}
""",
}

# With IFS empty, $DIR stays one word whatever it holds.
_PRELUDE = 'IFS=; howdah() { "$HOWDAH" "$@"; }; '

_STEPS = (
    ("The sample.", "cat orders.csv events.jsonl"),
    (
        "load: rows become compressed part files, all of them or none.",
        "howdah load $DIR/orders --input orders.csv --header --stored-header --compress gzip",
    ),
    (
        "write: each message is appended to the file that its headers name.",
        "howdah write $DIR/events/'${day}.log' --stdin < events.jsonl",
    ),
    ("list: what is there now.", "howdah list $DIR --recursive"),
    ("info: the same tree, with totals.", "howdah info $DIR"),
    (
        "extract: the rows again, this time as JSON.",
        "howdah extract $DIR/orders --stored-header --format jsonl",
    ),
    ("delete: March's events go.", "howdah delete $DIR/events --glob '2026-03-*.log'"),
    ("April's are left.", "howdah list $DIR/events"),
)


def _tour(binary: Path, scratch: Path, variables: Mapping[str, str]) -> None:
    for name, text in _SAMPLES.items():
        (scratch / name).write_text(text, encoding="utf-8")
    inherited = {name: value for name, value in os.environ.items() if "HADOOP" not in name}
    environment = {**inherited, **variables, "HOWDAH": str(binary)}
    print(f"$ DIR={variables['DIR']}")
    for caption, command in _STEPS:
        print(f"\n# {caption}\n$ {command}", flush=True)
        subprocess.run(_PRELUDE + command, shell=True, cwd=scratch, env=environment, check=True)


def demo(binary: Path, on_hdfs: bool) -> None:
    """Leaves nothing behind, and never reads the machine's own Hadoop configuration."""
    with tempfile.TemporaryDirectory(prefix="howdah-demo-") as name:
        scratch = Path(name)
        if on_hdfs:
            print("Starting a NameNode and a DataNode on loopback", file=sys.stderr)
            with Cluster.start(PROFILES["single"], scratch / "cluster") as cluster:
                directory = f"{cluster.url}/user/{USER}/shop"
                _tour(binary, scratch, cluster.environment() | {"DIR": directory})
        else:
            write_settings(scratch / "conf", {})
            variables = {"HADOOP_CONF_DIR": f"{scratch}/conf", "DIR": f"file://{scratch}/shop"}
            _tour(binary, scratch, variables)
