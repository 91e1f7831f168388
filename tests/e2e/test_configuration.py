"""howdah and Hadoop's Java client read the same site files, and must agree."""

import pytest

from harness.profiles import USER

#: A setting whose value shows: it starts the path in the error for a missing relative name.
KEY = "dfs.user.home.dir.prefix"


def prop(name, value, more=""):
    return f"<property><name>{name}</name><value>{value}</value>{more}</property>"


def include(href, fallback=None):
    inside = "" if fallback is None else f"<xi:fallback>{fallback}</xi:fallback>"
    return f'<xi:include href="{href}">{inside}</xi:include>'


FINAL = "<final>true</final>"
SHOW = prop(KEY, "/x${v}")
#: Each case is the content of first.xml, or several files by name.
CASES = {
    "later wins": {"first.xml": SHOW + prop("v", 1), "second.xml": prop("v", 2)},
    "final": {"first.xml": SHOW + prop("v", 1, FINAL), "second.xml": prop("v", 2)},
    "final in one file": SHOW + prop("v", 1, FINAL) + prop("v", 2),
    "final without a value": SHOW + prop("v", "", FINAL) + prop("v", 2),
    "final with spaces": SHOW + prop("v", 1, "<final> true </final>") + prop("v", 2),
    "empty value": SHOW + prop("v", 1) + prop("v", ""),
    "blank value": SHOW + prop("v", 1) + prop("v", " "),
    "empty attribute": SHOW + prop("v", 1) + '<property name="v" value=""/>',
    "attributes": SHOW + '<property name="v" value="1" final="true"/>' + prop("v", 2),
    "spaces": prop(f"\n {KEY} ", " /x${v}y\n") + prop("v", " 1 "),
    "markup": SHOW + prop("v", "a<!-- b -->&amp;&#233;<![CDATA[<c>]]>"),
    "nested": SHOW + f"<configuration>{prop('v', 1)}</configuration>",
    "unknown variable": SHOW + prop("v", "${w}${unknown}${w}") + prop("w", 1),
    "variable in a name": SHOW + prop("v", "${a.${w}}") + prop("w", "b") + prop("a.b", 1),
    "no variable": SHOW + prop("v", "${}${a b}$${w}{w}${") + prop("w", 1),
    "itself": SHOW + prop("v", "a${v}"),
    "19 substitutions": SHOW + prop("v", "${w}" * 18) + prop("w", 1),
    "environment": SHOW + prop("v", "${env.NOT_SET:-a-b}${env.NOT_SET-${w}}") + prop("w", 1),
    "system property": SHOW + prop("v", "${user.name}") + prop("user.name", "ignored"),
    "old key": prop(KEY, "/${dfs.blocksize}")
    + prop("dfs.blocksize", 512)
    + prop("dfs.block.size", 1024),
    "old key in a variable": prop(KEY, "/${dfs.block.size}") + prop("dfs.blocksize", 512),
    "include": {"first.xml": SHOW + include("b.xml", prop("v", 1)), "b.xml": prop("v", 2)},
    "fallback": SHOW + include("gone.xml", prop("v", 1)),
    "include in an include": {
        "first.xml": SHOW + include("sub/a.xml"),
        "sub/a.xml": include("b.xml"),
        "sub/b.xml": prop("v", "beside-the-includer"),
        "b.xml": prop("v", "beside-the-first"),
    },
}


@pytest.mark.parametrize("case", CASES)
def test_site_files_mean_what_they_mean_to_java(howdah, hdfs, local, case):
    files = CASES[case] if isinstance(CASES[case], dict) else {"first.xml": CASES[case]}
    start = '<configuration xmlns:xi="http://www.w3.org/2001/XInclude">'
    local.populate({name: f"{start}{text}</configuration>" for name, text in files.items()})
    named = [local.root / name for name in ("first.xml", "second.xml") if name in files]
    prefix = hdfs.oracle.setting(KEY, named)

    url = hdfs.cluster.url
    result = howdah("info", "gone", "--conf", ",".join(map(str, named)), "--fs", url, status=3)
    assert f"{url}{prefix}/{USER}/gone" in result.stderr


@pytest.mark.parametrize("umask", ["027", "0077", "u=rwx,g=rx,o=", "a+rwx,g-w", "ug=rwx, o+r"])
def test_a_umask_means_what_it_means_to_java(howdah, hdfs, umask):
    setting = f"fs.permissions.umask-mode={umask}"
    new_client = ("-D", "fs.hdfs.impl.disable.cache=true")
    assert hdfs.oracle.shell(*new_client, "-D", setting, "-mkdir", hdfs.path("java"))[0] == 0
    java = hdfs.oracle.stat(hdfs.path("java")).mode
    howdah.ok("write", hdfs.url("ours"), "-D", setting, stdin="data")
    assert hdfs.oracle.stat(hdfs.path("ours")).mode == java & 0o666
