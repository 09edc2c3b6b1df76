"""Starts a program, watches its limits, and measures it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

from herring.cli._family import CREATION_FLAGS, family_of

MOST_OUTPUT = 32 << 20
SHORTEST_PAUSE, LONGEST_PAUSE = 0.0005, 0.005


class Ending(Enum):
    EXITED = "exited"
    TIMED_OUT = "timed out"
    FLOODED = "flooded"


class Run(NamedTuple):
    ending: Ending
    status: int
    seconds: float
    # None where the system does not tell.
    peak_bytes: int | None


def watch(command: list[str], streams: Sequence[int], seconds: float, pause: Callable[[float], None]) -> Run:
    """`streams` are the descriptors of three files. If `pause` raises, the program is ended."""
    stdin, stdout, stderr = streams
    began = time.perf_counter()
    process = subprocess.Popen(
        command,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
        creationflags=CREATION_FLAGS,
    )
    ending = peak = None
    with process:
        with family_of(process):
            while ending is None:
                pause(min(LONGEST_PAUSE, SHORTEST_PAUSE + (time.perf_counter() - began) / 20))
                peak, elapsed = _collect(process, wait=False), time.perf_counter() - began
                if max(os.fstat(stdout).st_size, os.fstat(stderr).st_size) > MOST_OUTPUT:
                    ending = Ending.FLOODED
                elif process.returncode is not None:
                    ending = Ending.EXITED
                elif elapsed > seconds:
                    ending = Ending.TIMED_OUT
        if process.returncode is None:
            peak = _collect(process, wait=True)
    return Run(ending, process.returncode, elapsed, peak)


def _collect(process: subprocess.Popen[bytes], *, wait: bool) -> int | None:
    """If the process has ended, sets its `returncode` and gives its peak memory."""
    if sys.platform == "win32":
        (process.wait if wait else process.poll)()
        return None
    else:
        ended, status, usage = os.wait4(process.pid, 0 if wait else os.WNOHANG)
        if not ended:
            return None
        process.returncode = os.waitstatus_to_exitcode(status)
        return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
