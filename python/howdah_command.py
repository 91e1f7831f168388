"""The `howdah` that pip installs. It is apart from the package, which it need not import."""

import os
import sys


def main() -> None:
    os.execv(os.path.join(os.path.dirname(__file__), "howdah", "bin", "howdah"), sys.argv)
