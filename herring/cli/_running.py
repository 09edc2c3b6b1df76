"""Runs the user's program on one input, and ends everything that it started."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum
from tempfile import TemporaryFile
from typing import IO

from herring.cli._family import CREATION_FLAGS, family_of
from herring.problems._entry import Refusal

MOST_OUTPUT = 32 << 20
ERROR_TAIL = 2000


class Ending(Enum):
    EXITED = "exited"
    TIMED_OUT = "timed out"
    FLOODED = "flooded"


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    status: int
    output: bytes
    last_errors: bytes


def run_program(command: list[str], data: bytes, seconds: float) -> Outcome:
    # Files, not pipes: a program that reads nothing, or whose children live on, then blocks nothing.
    with TemporaryFile() as source, TemporaryFile() as output, TemporaryFile() as errors:
        source.write(data)
        source.seek(0)
        with _started(command, source, output, errors) as process:
            ending = _watch(process, [output, errors], time.monotonic() + seconds)
        output.seek(0)
        errors.seek(max(0, _length(errors) - ERROR_TAIL))
        return Outcome(ending, process.returncode, output.read(MOST_OUTPUT), errors.read(ERROR_TAIL))


def _length(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _watch(process: subprocess.Popen[bytes], files: list[IO[bytes]], deadline: float) -> Ending:
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.005)
        if max(map(_length, files)) > MOST_OUTPUT:
            return Ending.FLOODED
        if process.returncode is not None:
            return Ending.EXITED
        if time.monotonic() > deadline:
            return Ending.TIMED_OUT


@contextmanager
def _started(command: list[str], *streams: IO[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    stdin, stdout, stderr = streams
    try:
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
            creationflags=CREATION_FLAGS,
        )
    except OSError as error:
        raise Refusal(f"cannot start {command[0]}: {error.strerror}") from None
    with process, family_of(process):
        yield process
