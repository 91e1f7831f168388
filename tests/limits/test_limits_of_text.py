"""Messages, rows, patterns, site files and YAML that are too long, too deep or without end."""

import pytest

from harness.site_files import write_settings

# A sanitizer's own memory is past any cap.
pytestmark = pytest.mark.release_only

ENDLESS = "< /dev/zero tr '\\0' x |"


@pytest.mark.parametrize(
    "command", [["write", "out", "--stdin"], ["write", "out", "--lines"], ["delete", "--stdin"]]
)
def test_a_line_without_end(capped, command):
    assert "longer than the limit of 64" in capped(*command, before=ENDLESS, status=1).stderr


@pytest.mark.parametrize("form", ["csv", "tsv", "jsonl"])
def test_a_row_without_end(capped, tmp_path, form):
    result = capped("load", "table", "--format", form, before=ENDLESS, status=1)
    assert "line 1: the row is longer than 64" in result.stderr
    assert not (tmp_path / "table").exists()


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_deep_json(capped, tmp_path, opening):
    line = (
        '{"a":' + opening * 1_000_000 + "1" + ("]" if opening == "[" else "}") * 1_000_000 + "}\n"
    )
    assert "nests more than 256 deep" in capped("list", "--stdin", stdin=line, status=1).stderr
    assert "too deep" in capped("load", "table", "--format=jsonl", stdin=line, status=1).stderr
    # As a line it is only a body.
    capped("write", "lines", "--lines", stdin=line, status=0)
    assert (tmp_path / "lines").read_text() == line


def test_a_message_of_countless_keys(capped):
    line = "{" + '"a":1,' * 3_000_000 + '"path":"."}\n'
    assert "more than 200000 keys" in capped("list", "--stdin", stdin=line, status=1).stderr


@pytest.mark.parametrize(("form", "row"), [("csv", "{}\n"), ("jsonl", "[{}1]\n")])
def test_a_row_of_countless_columns(capped, form, row):
    first, wide = row.format("1,"), row.format("1," * 5_000_000)
    assert "line 1" in capped("load", "table", "--format", form, stdin=wide, status=1).stderr
    assert (
        "line 2" in capped("load", "table", "--format", form, stdin=first + wide, status=1).stderr
    )


def test_a_runaway_regex(capped, local):
    local.write("a" * 200 + "b")
    assert "too costly" in capped("info", local.url(), "--file-filter", "(a|aa)+", status=1).stderr


def test_a_glob_never_runs_away(capped, local):
    name = local.write("a" * 200)
    for glob, matches in [("*a" * 100 + "b", 0), ("{a,*}" * 200, 1), ("**" * 8000, 1)]:
        assert len(capped("list", local.url(), "--glob", glob, status=0).lines) == matches
    assert name.endswith(capped("dfs", "-ls", "-C", local.url("{a,*}" * 200)).text.strip()[-200:])
    assert "limit of 16384" in capped("list", ".", "--glob", "?" * 16385, status=2).stderr


@pytest.mark.parametrize("tail", ["", "/x" * 30_000], ids=["many", "long"])
def test_braces_that_stand_for_too_much(capped, tail):
    result = capped("dfs", "-ls", "{a/,b/}" * 40 + tail, status=1)
    assert "a glob's braces may stand for" in result.stderr


def include(name):
    return f'<xi:include href="{name}"/>'


def setting(name, value):
    return f"<property><name>{name}</name><value>{value}</value></property>"


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(20))
SITES = {
    "circle": ({"core-site.xml": include("core-site.xml")}, "does the file include itself?"),
    "doubling": (
        {"core-site.xml": include(0), "30": ""} | {str(n): include(n + 1) * 2 for n in range(30)},
        "over 1000 files are included",
    ),
    "repeated": (
        {"core-site.xml": include("big") * 900, "big": setting("a", "x" * 4_000_000)},
        "over 64.0 MiB in all",
    ),
    "endless": ({"core-site.xml": include("/dev/zero")}, "too big for such a file"),
    "deep": ({"core-site.xml": "<a>" * 200_000 + "</a>" * 200_000}, "nested over 64 deep"),
    "variables": (
        {
            "core-site.xml": setting("fs.defaultFS", "${v0}")
            + "".join(setting(f"v{n}", f"${{v{n + 1}}}" * 100) for n in range(40))
        },
        "too many variables",
    ),
}


@pytest.fixture
def read_site(capped, tmp_path):
    write_settings(tmp_path, {})
    return lambda: capped("list", "/missing", "--conf", tmp_path, status=2).stderr


@pytest.mark.parametrize("case", SITES)
def test_site_files_that_swell(read_site, tmp_path, case):
    files, cause = SITES[case]
    for name, content in files.items():
        (tmp_path / name).write_text(f"<configuration>{content}</configuration>")
    assert cause in read_site()


def test_xml_entities_are_not_expanded(read_site, tmp_path):
    site = f'<!DOCTYPE c [<!ENTITY e0 "x">{ENTITIES}]><c>{setting("a", "&e20;")}</c>'
    (tmp_path / "core-site.xml").write_text(site)
    assert "entities are not supported" in read_site()


YAML = {
    "doubling": "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(28)),
    "circle": "steps: &a [*a]",
    "long-value": f"a: &a {'x' * 1_000_000}\nb: [{'*a,' * 100_000}]",
    "long-key": f"a: &a {'x' * 1_000_000}\nb: [{'{*a : 1},' * 50_000}]",
    "deep": "steps: " + "[" * 100_000 + "]" * 100_000,
    "countless": "steps: [" + "a," * 300_000 + "]",
    "countless-json": '{"steps": [' + "1," * 2_000_000 + "]}",
}


@pytest.mark.parametrize("case", YAML)
def test_yaml_that_swells(capped, tmp_path, case):
    (tmp_path / "job.yaml").write_text(YAML[case])
    assert "cannot be read as YAML: more than" in capped("run", "job.yaml", status=2).stderr


def test_small_files_without_end(capped):
    assert "too big for such a file" in capped("run", "/dev/zero", status=2).stderr
    assert "too big for such a file" in capped("token", "show", "/dev/zero").stderr
