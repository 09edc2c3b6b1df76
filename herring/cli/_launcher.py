"""Starts the user's program from a small process of its own, on systems other than Windows.

A process's peak memory starts at its parent's, and `stress` itself grows large. The launcher also outlives
`stress` just long enough to end the program, whichever signal ended `stress`.
"""

import os
import pickle
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from herring.cli._watching import Run, watch

assert sys.platform != "win32"

import resource  # noqa: E402

# The launcher skips `site` and the current folder, so it is told where herring is.
_START = "import sys; sys.path.append(sys.argv[1]); from herring.cli._launcher import serve; serve()"


class Launcher:
    """The side that `stress` holds. The two talk over a socket, which is the launcher's standard input."""

    def __init__(self, command: list[str], seconds: float, stack_bytes: int) -> None:
        root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
        self._channel, theirs = socket.socketpair()
        self._replies = self._channel.makefile("rb")
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", _START, root, str(stack_bytes), str(seconds), *command],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self.has_whole_stack = self._reply() is True

    def run(self, streams: Sequence[int]) -> Run:
        socket.send_fds(self._channel, [b"."], streams)
        reply = self._reply()
        if isinstance(reply, OSError):
            raise reply
        assert isinstance(reply, Run)
        return reply

    def close(self) -> None:
        self._replies.close()
        self._channel.close()
        self._process.wait()

    def _reply(self) -> object:
        try:
            return pickle.load(self._replies)
        except (EOFError, ConnectionError):
            raise OSError(0, "the process that launches the program has ended") from None


def serve() -> None:
    stack_bytes, seconds, *command = sys.argv[2:]
    channel = socket.socket(fileno=0)
    # One that is sent to every process of the command must leave this one to clean up. The program would
    # inherit SIG_IGN, but not a handler.
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, the program's status is lost

    def pause(length: float) -> None:
        if select.select([channel], [], [], length)[0]:  # during a run, only when `stress` has gone
            sys.exit()

    channel.sendall(pickle.dumps(_set_stack(int(stack_bytes))))
    while streams := socket.recv_fds(channel, 1, 3)[1]:
        reply: Run | OSError
        try:
            reply = watch(command, streams, float(seconds), pause)
        except OSError as error:
            reply = error
        for stream in streams:
            os.close(stream)
        channel.sendall(pickle.dumps(reply))


def _set_stack(wanted: int) -> bool:
    """For the processes that this one starts. False if they get less."""
    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    allowed = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_STACK, (allowed, most))
    return resource.getrlimit(resource.RLIMIT_STACK)[0] == wanted
