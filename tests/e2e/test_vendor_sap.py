"""What the users of SAP Data Hub's Write File operator rely on, done with `howdah write`."""

import os
import re
import time

import pytest

from harness.profiles import USER


def test_sensor_readings_go_to_a_file_per_topic_in_a_dated_directory(howdah, place):
    topics = ["noise", "temperature", "humidity"]
    messages = [{"kafka.topic": topic, "body": f"{topic},1\n"} for topic in topics]
    template = place.url("mydir_<date>_<time>/${kafka.topic}.csv")

    def tokyo_now():
        return time.strftime("mydir_%Y%m%d_%H%M%S", time.gmtime(time.time() + 9 * 3600))

    earliest = tokyo_now()
    howdah.ok("write", template, "--stdin", stdin=messages, env={"TZ": "JST-9"})
    files = place.files()
    assert all(earliest <= os.path.dirname(name) <= tokyo_now() for name in files)
    assert {os.path.basename(name): data for name, data in files.items()} == {
        f"{topic}.csv": f"{topic},1\n".encode() for topic in topics
    }


def test_a_polled_directory_is_reproduced(howdah, place):
    names = ["YearReport.docx", "January/sales.pdf", "January/finance.xlsx", "February/sales.pdf"]
    messages = [{"storage.pathInPolledDirectory": name, "body": name} for name in names]
    template = place.url(r"outputDir/\${storage.pathInPolledDirectory}")
    howdah.ok("write", template, "--stdin", stdin=messages)
    assert place.files("outputDir") == {name: name.encode() for name in names}


def test_the_default_path_counts_in_tmp(howdah):
    path = howdah.ok("write", stdin="x").lines[0]["target"].removeprefix("file://")
    assert re.fullmatch(r"/tmp/file_\d+\.txt", path)
    with open(path) as file:
        assert file.read() == "x"
    os.remove(path)


def test_the_mode_is_append_unless_a_header_or_the_option_says_otherwise(howdah, place):
    url = place.write("f", "0")
    howdah.ok("write", url, "--stdin", stdin=[{"body": "1"}])
    assert place.read("f") == b"01"
    replacing = [{"body": "2", "storage": {"writeMode": "overwrite"}}]
    howdah.ok("write", url, "--stdin", stdin=replacing)
    howdah.ok("write", url, "--stdin", "--mode", "append", stdin=replacing)
    assert place.read("f") == b"22"


def test_a_header_may_have_a_default(howdah, place):
    messages = [{"bar": "ipsum", "body": "1"}, {"body": "2"}]
    howdah.ok("write", place.url("${bar=lorem}"), "--stdin", stdin=messages)
    assert place.files() == {"ipsum": b"1", "lorem": b"2"}
    assert "'bar'" in howdah("write", place.url("${bar}"), stdin="x", status=1).stderr


@pytest.mark.parametrize("name", ["<foo>", "${a$b}", "${a<b}", "<da{te>"])
def test_an_unknown_scheme_or_a_reserved_character_is_an_error(howdah, local, name):
    howdah("write", local.url(name), "--stdin", stdin=[{"body": "x"}], status=2)
    assert local.tree() == []


def test_empty_names_stay_as_they_are(howdah, place):
    howdah.ok("write", place.url("a<>b${}c"), stdin="x")
    assert place.tree() == ["a<>b${}c"]


def test_the_output_body_is_the_path_as_it_was_configured(howdah, hdfs):
    relative = hdfs.path("f").removeprefix(f"/user/{USER}/")
    for path in (relative, hdfs.path("f")):
        result = howdah.ok("write", path, "--stdin", stdin=[{"id": 7, "body": "x"}]).lines[0]
        assert (result["body"], result["id"], result["message.error"]) == (path, 7, False)
    assert hdfs.read("f") == b"xx"


def test_a_failure_need_not_end_the_run(howdah, place):
    place.write("a", "old")
    messages = [{"k": "a", "body": "1"}, {"k": "b", "body": "2"}]
    options = ["--stdin", "--mode", "create", "--on-error", "continue"]
    result = howdah("write", place.url("${k}"), *options, stdin=messages, status=1)
    assert result.column("message.error") == [True, False]
    assert place.files() == {"a": b"old", "b": b"2"}
