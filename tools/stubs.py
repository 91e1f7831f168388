"""Writes the Python package's keywords, with their types, from the operations' declarations."""

import json
import subprocess
import sys
import textwrap

from tools.workspace import PYTHON_PACKAGE, ROOT, tool

FILE = ROOT / "python/howdah/options.py"
_ASK = "import json; from howdah import _native; print(json.dumps(_native.declarations()))"
_HEAD = '''\
"""Each operation's keywords. `./dev stubs` writes this file from the declarations in src/ops."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from os import PathLike
from typing import Literal, TypedDict
'''


def current_text() -> str:
    """What FILE should hold, by the release build."""
    asked = subprocess.check_output([sys.executable, "-c", _ASK], cwd=PYTHON_PACKAGE)
    lines = [_HEAD]
    for name, options in json.loads(asked).items():
        lines.append(f"class {name}Options(TypedDict, total=False):")
        for keyword, kind, purpose in options:
            lines += (f"    #: {line}" for line in textwrap.wrap(purpose, 93))
            lines.append(f"    {keyword}: {kind} | None")
    command = [tool("ruff"), "format", f"--stdin-filename={FILE}"]
    return subprocess.check_output(command, input="\n".join(lines), text=True)
