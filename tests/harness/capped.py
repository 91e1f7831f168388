"""`python capped.py FILE COMMAND...` runs COMMAND under caps, and writes its peak memory to FILE.

It is a process of its own, because a child starts with its parent's peak.
"""

import os
import resource
import sys

#: Room that is reserved and never used counts too, so this only stops a runaway.
MEMORY_CAP = 2 << 30
CPU_SECONDS = 20


def main(report: str, *command: str) -> int:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    with open(report, "w") as file:
        file.write(str(usage.ru_maxrss << 10))
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
