"""docs/migration.md says what is true."""

import json
import os
import re
import subprocess

from tools.workspace import ROOT

PAGE = (ROOT / "docs/migration.md").read_text()


def test_its_commands_run(howdah, hdfs):
    hdfs.populate({"a.csv": "1\n", "old.json": "{}"})
    script = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL))
    ran = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script.replace("prod:/data", f"prod:{hdfs.path()}")],
        env=howdah.environment | {"PATH": f"{howdah.binary.parent}:{os.defpath}"},
        cwd=howdah.cwd,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "\n1,\n2,value\n" in ran.stdout
    for attribute in re.findall(r"`(hdfs\.[\w.]+)`", PAGE):
        assert attribute in ("hdfs.status", "hdfs.full.tree") or f'"{attribute}":' in ran.stdout
    assert not hdfs.exists("old.json")
    assert json.loads((howdah.cwd / "variables.json").read_text())["count"] == 1
    assert [data for name, data in hdfs.files().items() if "noise" in name] == [b"42\n"]
    assert hdfs.files("outputDir") == hdfs.files("table")


def test_dataspider_s_exceptions_have_these_codes(howdah, hdfs, tmp_path):
    for arguments, status, code in [
        (["unknown:/data"], 2, "usage"),
        ([], 2, "usage"),
        ([hdfs.url("missing")], 3, "not-found"),
    ]:
        howdah("list", *arguments, "--report", tmp_path / "report", status=status)
        assert json.loads((tmp_path / "report").read_text())["error"]["code"] == code
