"""The command line of ./dev."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from harness.profiles import PROFILES
from tools import clusters, stubs
from tools.build import build
from tools.demo import demo
from tools.fuzz import DEFAULT_MINUTES, NAMES, fuzz
from tools.lint import lint, reformat
from tools.package import tarball, wheel
from tools.workspace import PRESETS, ROOT, built_program, exit_with


def run_tests(preset: str | None, full: bool, arguments: list[str]) -> None:
    presets = [preset] if preset else PRESETS if full else ["release"]
    for name in presets:
        build(name)
        # The long campaigns run once, on the first preset.
        campaigns = ["--full"] if full and name == presets[0] else []
        pytest = [sys.executable, "-m", "pytest", f"--preset={name}", *campaigns, *arguments]
        subprocess.run(pytest, cwd=ROOT, check=True)
    if full and not preset and not arguments:
        fuzz()


def package(only: str | None, folder: Path) -> None:
    if only != "wheel":
        build(targets=tarball.TARGETS)
        print(tarball.write_tarball(folder))
    if only != "tarball":
        wheel.build_extensions()
        print(wheel.write_wheel(folder))


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev", description="Builds, tests and tries howdah.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    command = commands.add_parser("demo", help="build, then try the six operations on a sample")
    command.add_argument("--hdfs", action="store_true", help="on a throwaway cluster")

    command = commands.add_parser("build", help="build a preset into build/PRESET/bin")
    command.add_argument("preset", nargs="?", choices=PRESETS, default="release")
    command.add_argument("targets", nargs="*", help="Ninja targets (default: all)")

    command = commands.add_parser(
        "test", help="build, then run the tests; other arguments go to pytest", allow_abbrev=False
    )
    command.add_argument(
        "--full", action="store_true", help="add long campaigns, sanitizers and fuzzing"
    )
    command.add_argument("--preset", choices=PRESETS)

    command = commands.add_parser("fuzz", help="build the fuzzers, then run one or all")
    command.add_argument("name", nargs="?", choices=NAMES)
    command.add_argument("--minutes", type=float, default=DEFAULT_MINUTES, help="of CPU, for each")

    for name, purpose in (("lint", "check style and types"), ("format", "reformat")):
        command = commands.add_parser(name, help=f"{purpose}: the files given, or all")
        command.add_argument("paths", nargs="*", type=Path, help="files or folders")

    command = commands.add_parser("package", help="build, then write what users install")
    command.add_argument("--only", choices=("tarball", "wheel"))
    command.add_argument("--into", type=Path, default=ROOT / "dist", help="in place of dist/")

    commands.add_parser("stubs", help="build, then write the Python package's keywords")

    commands.add_parser("bench", help="build, then time howdah beside its peers", add_help=False)

    command = commands.add_parser("cluster", help="start or stop a real HDFS on loopback")
    actions = command.add_subparsers(dest="action", required=True)
    actions.add_parser("up").add_argument("profile", choices=PROFILES)
    actions.add_parser("down").add_argument("profile", choices=PROFILES, nargs="?")

    command = commands.add_parser("hdfs", help="run Hadoop's own shell against a cluster")
    command.add_argument("tool", choices=clusters.HDFS_TOOLS)
    command.add_argument("arguments", nargs=argparse.REMAINDER)
    return parser


def main() -> int:
    parser = make_parser()
    options, rest = parser.parse_known_args()
    if rest and options.command not in ("test", "bench"):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    match options.command:
        case "demo":
            build(targets=["howdah"])
            demo(built_program("howdah"), options.hdfs)
        case "build":
            build(options.preset, options.targets)
        case "test":
            run_tests(options.preset, options.full, rest)
        case "fuzz":
            fuzz([options.name] if options.name else NAMES, options.minutes)
        case "lint":
            lint(options.paths)
        case "format":
            reformat(options.paths)
        case "package":
            package(options.only, options.into.absolute())
        case "stubs":
            build(targets=["howdah_python"])
            stubs.FILE.write_text(stubs.current_text())
        case "bench":
            if "--publish" not in rest:
                build(targets=["bench_programs"])
            os.execv(sys.executable, [sys.executable, "-P", "-m", "bench", *rest])
        case "cluster" if options.action == "up":
            clusters.up(options.profile)
        case "cluster":
            clusters.down(options.profile)
        case "hdfs":
            return clusters.hdfs(options.tool, options.arguments, dict(os.environ))
    return 0


if __name__ == "__main__":
    exit_with(main, "dev")
