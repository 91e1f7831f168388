"""Hadoop's suites for its shell, read from its jar of test sources and run as Hadoop runs them."""

import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from harness import java

_POM = Path(__file__).parent / "pom.xml"
_DATA = ("data15bytes", "data30bytes", "data60bytes", "data120bytes", "data1k")


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\r\n]+", text)


def _words(command: str) -> list[str]:
    """Quotes group words, and a backslash is ordinary."""
    return ["".join(parts) for parts in re.findall(r"""'([^']*)'|"([^"]*)"|(\S+)""", command)]


#: Each takes what is expected, and the output.
_COMPARATORS: Mapping[str, Callable[[str, str], bool]] = {
    "ExactComparator": lambda text, output: text == output,
    "ExactLineComparator": lambda text, output: text in _lines(output),
    "SubstringComparator": lambda text, output: text in output,
    "TokenComparator": lambda text, output: all(t in output for t in re.split("[,\r\n]", text)),
    "RegexpComparator": lambda text, output: any(re.fullmatch(text, n) for n in _lines(output)),
    "RegexpAcrossOutputComparator": lambda text, output: bool(re.search(text, output)),
}


@dataclass(frozen=True)
class Step:
    #: It is for `hdfs dfsadmin`.
    is_admin: bool
    words: list[str]


@dataclass(frozen=True)
class Case:
    description: str
    steps: list[Step]
    cleanup: list[Step]
    #: Comparators and their texts, for the output of the last step.
    expected: list[tuple[str, str]]

    def unmet(self, output: str) -> list[str]:
        return [text for kind, text in self.expected if not _COMPARATORS[kind](text, output)]


def _open_jar() -> zipfile.ZipFile:
    return zipfile.ZipFile(java.jars("shell-suites", _POM))


def extract_data(directory: Path) -> None:
    """The local files that the cases upload."""
    with _open_jar() as jar:
        jar.extractall(directory, _DATA)


def read_suite(name: str, variables: Mapping[str, str]) -> Iterator[Case]:
    def expand(text: str | None) -> str:
        return re.sub("|".join(variables), lambda found: variables[found[0]], text or "")

    def steps(test: ElementTree.Element, group: str) -> list[Step]:
        found = test.findall(f"{group}/*")
        return [Step(step.tag != "command", _words(expand(step.text))) for step in found]

    with _open_jar() as jar:
        root = ElementTree.fromstring(jar.read(f"{name}.xml"))
    for test in root.findall("tests/test"):
        yield Case(
            " ".join(test.findtext("description", "").split()),
            steps(test, "test-commands"),
            steps(test, "cleanup-commands"),
            [
                (one.findtext("type", ""), expand(one.findtext("expected-output")))
                for one in test.findall("comparators/comparator")
            ],
        )
