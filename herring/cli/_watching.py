"""Starts a program, watches its limits, and measures it."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

from herring.cli._family import CREATION_FLAGS, family_of

MOST_OUTPUT = 32 << 20
SHORTEST_PAUSE, LONGEST_PAUSE = 0.0005, 0.005
ERROR_BYTES, PIPE_BYTES, READER_STACK, LONGEST_DRAIN = 1 << 14, 1 << 16, 1 << 18, 1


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
    # The standard error of a program that failed, without its middle if it is long.
    errors: bytes


class ErrorPipe:
    """Judges ignore standard error, so any amount is taken. Only its two ends are kept."""

    def __init__(self) -> None:
        self._head = self._tail = b""
        self._count = 0
        source, self.descriptor = os.pipe()
        threading.stack_size(READER_STACK)  # by default a thread reserves all of `ulimit -s`
        self._reader = threading.Thread(target=self._drain, args=[source], daemon=True)
        self._reader.start()

    def _drain(self, source: int) -> None:
        while piece := os.read(source, PIPE_BYTES):
            room = ERROR_BYTES - len(self._head)
            self._head += piece[:room]
            self._tail = (self._tail + piece[room:])[-ERROR_BYTES:]
            self._count += len(piece)
        os.close(source)

    def both_ends(self) -> bytes:
        """A child that has left the program's process group may keep the pipe open for ever."""
        self._reader.join(LONGEST_DRAIN)
        return self._head + (b"\n...\n" if self._count > 2 * ERROR_BYTES else b"") + self._tail


def watch(command: list[str], streams: Sequence[int], seconds: float, pause: Callable[[float], None]) -> Run:
    """`streams` are the descriptors of its input and output. If `pause` raises, the program is ended."""
    stdin, stdout = streams
    errors = ErrorPipe()
    began = time.perf_counter()
    try:
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=errors.descriptor,
            start_new_session=True,
            creationflags=CREATION_FLAGS,
        )
    finally:
        os.close(errors.descriptor)
    ending = peak = None
    with process:
        with family_of(process):
            while ending is None:
                pause(min(LONGEST_PAUSE, SHORTEST_PAUSE + (time.perf_counter() - began) / 20))
                peak, elapsed = _collect(process, wait=False), time.perf_counter() - began
                if os.fstat(stdout).st_size > MOST_OUTPUT:
                    ending = Ending.FLOODED
                elif process.returncode is not None:
                    ending = Ending.EXITED
                elif elapsed > seconds:
                    ending = Ending.TIMED_OUT
        if process.returncode is None:
            peak = _collect(process, wait=True)
    return Run(ending, process.returncode, elapsed, peak, errors.both_ends() if process.returncode else b"")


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
