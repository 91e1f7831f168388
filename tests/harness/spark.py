"""A Spark of two executor processes on loopback, with the built Python package."""

import platform
from pathlib import Path

from bench.install import from_pypi
from harness.isolation import NO_LOOK_UPS
from harness.profiles import LOOPBACK
from harness.security import NO_TICKET
from tools.workspace import PYTHON_PACKAGE, tool


def prepare_spark(home: Path) -> tuple[Path, dict[str, str]]:
    """Makes Spark's `home`, below which workers write. Gives a driver's Python and variables."""
    python = Path(from_pypi("pyspark", "4.3.0"))
    installed = next(python.parent.parent.glob("lib/python*/site-packages/pyspark"))
    for name in ("conf", "events"):
        (home / name).mkdir(parents=True)
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(installed / name)
    (home / "hosts").write_text(f"{LOOPBACK} localhost {platform.node()}\n")
    settings = {
        "spark.master": "local-cluster[2,1,512]",
        "spark.executor.memory": "512m",
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
        "spark.ui.enabled": "false",
        "spark.driver.host": LOOPBACK,
        "spark.local.dir": home,
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        "spark.eventLog.dir": f"file://{home}/events",
    }
    (home / "conf/spark-defaults.conf").write_text(
        "".join(f"{key} {value}\n" for key, value in settings.items())
    )
    environment = NO_LOOK_UPS | {
        "PATH": f"{Path(tool('java')).parent}:/usr/bin:/bin",
        "HOME": str(home),
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_HOSTNAME": LOOPBACK,
        "JAVA_TOOL_OPTIONS": f"-Djdk.net.hosts.file={home}/hosts -XX:TieredStopAtLevel=1",
        "PYSPARK_PYTHON": str(python),
        "PYTHONPATH": str(PYTHON_PACKAGE),
        **NO_TICKET,
    }
    return python, environment
