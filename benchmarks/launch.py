"""Run a command and print its status, time and peak memory: launch.py LIMIT CAP LOG COMMAND...

Linux starts a child's peak memory at its parent's, so the parent has to be this small.
"""

import contextlib
import os
import resource
import signal
import sys
import time


def main(limit: str, cap: str, log: str, *command: str) -> None:
    if int(cap):
        resource.setrlimit(resource.RLIMIT_AS, (int(cap), int(cap)))
    output = [
        (os.POSIX_SPAWN_OPEN, 1, log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    began = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ, file_actions=output, setsid=True)

    def end(*_: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)

    for cause in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
        signal.signal(cause, end)
    signal.setitimer(signal.ITIMER_REAL, float(limit))
    _, status, usage = os.wait4(child, 0)
    print(os.waitstatus_to_exitcode(status), time.perf_counter() - began, usage.ru_maxrss * 1024)
    end()  # whatever the command left running


if __name__ == "__main__":
    main(*sys.argv[1:])
