"""Hadoop's jars, our own Java classes, and the command that runs them."""

import functools
import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tools.workspace import HOME, PREFIX, locked, tool

SOURCES = Path(__file__).parent / "java"

#: For a JVM that does little work and shares its processors: start early, compile cheaply.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms48m", "-Xmx1g")

_MODULE_ACCESS = (
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "--add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED",
)

# conda's JDK brings its own authorities, and so would not trust a company's Maven mirror.
_MACHINE_TRUST_STORES = ("/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts")


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def _fetch_jars(release: str, pom: Path, listing: Path) -> None:
    print(f"Fetching the {release} jars from Maven Central", file=sys.stderr)
    stores = [store for store in _MACHINE_TRUST_STORES if os.path.exists(store)]
    options = [f"-Djavax.net.ssl.trustStore={store}" for store in stores[:1]]
    options += [*QUICK_START, os.environ.get("MAVEN_OPTS", "")]
    environment = {"JAVA_HOME": str(PREFIX / "lib" / "jvm"), "MAVEN_OPTS": " ".join(options)}
    maven = [
        tool("mvn"),
        "--batch-mode",
        "--quiet",
        "--update-snapshots",  # Otherwise Maven remembers a failed download for a day.
        f"--file={pom}",
        f"--activate-profiles={release}",
        f"-Dmaven.repo.local={HOME / 'maven'}",
        f"-Dmdep.outputFile={listing}",
        "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
    ]
    subprocess.run(maven, env=os.environ | environment, stdout=2, check=True)


@functools.cache
def jars(release: str = "hadoop3", pom: Path = SOURCES / "pom.xml") -> str:
    """The class path of one of the profiles of `pom`, fetched on first use."""
    listing = HOME / "java" / f"{release}-{_digest(pom.read_bytes())}.classpath"
    with locked("java"):
        if not listing.exists():
            _fetch_jars(release, pom, listing)
    return listing.read_text().strip()


@functools.cache
def classes(sources: Path = SOURCES) -> Path:
    """The .java files of a folder, compiled against Hadoop and cached by content."""
    files = sorted(sources.glob("*.java"))
    class_path = jars()
    output = HOME / "java" / _digest(class_path.encode(), *(file.read_bytes() for file in files))
    with locked("java"):
        if not output.exists():
            partial = output.with_suffix(".part")
            javac = [tool("javac"), *(f"-J{flag}" for flag in QUICK_START), "-proc:none"]
            subprocess.run([*javac, "-cp", class_path, "-d", partial, *files], check=True)
            partial.rename(output)
    return output


def command(
    main_class: str,
    conf_dir: Path | str,
    *,
    release: str = "hadoop3",
    flags: Sequence[str] = QUICK_START,
    sources: Path = SOURCES,
) -> list[str]:
    """The command that runs a class of Hadoop's, or from `sources`, with this configuration."""
    class_path = f"{conf_dir}:{classes(sources)}:{jars(release)}"
    logging = f"-Dlog4j.configuration={(SOURCES / 'log4j.properties').as_uri()}"
    return [tool("java"), *flags, *_MODULE_ACCESS, logging, "-cp", class_path, main_class]
