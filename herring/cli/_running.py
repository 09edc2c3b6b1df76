"""Runs the user's program on one input after another."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from herring.cli._watching import MOST_OUTPUT, Ending, Run, watch
from herring.problems._entry import Refusal

if sys.platform == "win32":

    class Launcher:
        """Here a program's stack is fixed when it is linked, so it is started directly."""

        stack_obstacle = "on Windows the linker sets it"

        def __init__(self, command: list[str], seconds: float, stack_bytes: int) -> None:
            self._command, self._seconds = command, seconds

        def run(self, streams: Sequence[int]) -> Run:
            return watch(self._command, streams, self._seconds, time.sleep)

        def close(self) -> None:
            pass

else:
    from herring.cli._launcher import Launcher


@dataclass(frozen=True)
class Outcome:
    run: Run
    output: bytes


class Program:
    def __init__(self, command: list[str], seconds: float, stack_bytes: int) -> None:
        self.command = command
        self.seconds = seconds
        self._launcher = Launcher(command, seconds, stack_bytes)
        # Why the program gets less than `stack_bytes`, if it does.
        self.stack_obstacle = self._launcher.stack_obstacle

    def close(self) -> None:
        self._launcher.close()

    def run(self, data: bytes) -> Outcome:
        # Files, not pipes: a program that reads nothing, or whose children live on, then blocks nothing.
        try:
            with TemporaryFile() as source, TemporaryFile() as output:
                source.write(data)
                source.seek(0)
                run = self._launch([source.fileno(), output.fileno()])
                output.seek(0)
                outcome = Outcome(run, output.read(MOST_OUTPUT))
                if run.ending is not Ending.FLOODED:
                    _require_room(output)
                return outcome
        except OSError as error:
            cause = error.strerror
            raise Refusal(f"cannot keep the program's input and output in temporary files: {cause}") from None

    def _launch(self, streams: list[int]) -> Run:
        try:
            return self._launcher.run(streams)
        except OSError as error:
            raise Refusal(
                f"cannot start {self.command[0]}: {error.strerror}{_advice(self.command)}"
            ) from None


def _require_room(file: IO[bytes]) -> None:
    """Raises if a full disk or a limit on file sizes may have cut the program short: no fault of its own."""
    file.seek(0, os.SEEK_END)
    file.write(b"\n")
    file.flush()


def _advice(command: list[str]) -> str:
    """For a command that the system did not start."""
    name, *arguments = command
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    if not os.path.isfile(name):
        is_whole_command = " " in name and shutil.which(name.partition(" ")[0])
        return "; leave out the quotes around the command" if is_whole_command else ""
    if name.endswith(".py"):
        return f"; try {join(['python', *command])}"
    if not os.access(name, os.X_OK):
        return "; the file is not executable, so compile it or put its interpreter first"
    if os.path.dirname(name) or sys.platform == "win32":
        return ""
    return f"; try {join([f'./{name}', *arguments])}"
