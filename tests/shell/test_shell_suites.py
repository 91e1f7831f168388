"""Every case of Hadoop's suites whose last command is the shell's, through `howdah dfs`."""

import subprocess

import pytest

from harness.profiles import SUPERUSER
from shell.suites import Step, extract_data, read_suite

OLD_INHERITANCE = (
    "it needs a NameNode with dfs.namenode.posix.acl.inheritance.enabled off; "
    "the next suite has the same case for the default"
)

#: For each suite: the number of its shell cases, and why each of those that fail does.
SUITES: dict[str, tuple[int, dict[str, str]]] = {
    "testHDFSConf": (627, {}),
    "testAclCLI": (
        25,
        {
            "setfacl : check inherit default ACL to file": OLD_INHERITANCE,
            "setfacl : check inherit default ACL to dir": OLD_INHERITANCE,
            "copyFromLocal: copying file into a directory with a default ACL": OLD_INHERITANCE,
        },
    ),
    "testAclCLIWithPosixAclInheritance": (26, {}),
    "testXAttrConf": (25, {}),
    "testDeleteConf": (2, {}),
}


@pytest.mark.parametrize("suite", SUITES)
def test_the_cases_pass(suite, howdah, clusters, tmp_path):
    cluster = clusters["shell"]
    admin = cluster.oracle.superuser
    for entry in admin.list("/"):
        admin.delete(entry.path)
    extract_data(tmp_path)
    variables = {
        "NAMENODE": cluster.url,
        "USERNAME": SUPERUSER,
        "CLITEST_DATA": f"file:{tmp_path}",
        "#LF#": "\n",
    }

    def run(step: Step) -> str:
        if step.is_admin:
            return admin.admin(*step.words)[1]
        return subprocess.run(
            [howdah.binary, "dfs", *step.words],
            env=howdah.environment | cluster.environment(SUPERUSER),
            cwd=tmp_path,
            input="y\n",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=60,
        ).stdout

    count, failures = 0, {}
    for case in read_suite(suite, variables):
        # Later cases build on what earlier ones leave, so those of dfsadmin run too.
        output = [run(step) for step in case.steps][-1]
        for step in case.cleanup:
            run(step)
        if not case.steps[-1].is_admin:
            count += 1
            if unmet := case.unmet(output):
                failures[case.description] = f"{unmet} in {output!r}"
    cases, exceptions = SUITES[suite]
    surprises = [f"{name}: {why}" for name, why in failures.items() if name not in exceptions]
    assert not surprises, "\n".join([f"of {count}:", *surprises])
    assert (count, set(failures)) == (cases, set(exceptions))
