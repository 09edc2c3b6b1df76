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
from herring.problems._entry import Refusal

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
        self.stack_obstacle = str(self._reply())

    def run(self, streams: Sequence[int]) -> Run:
        # If the launcher has ended, the missing reply tells so.
        handler = signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        with suppress(ConnectionError):
            socket.send_fds(self._channel, [b"."], streams)
        signal.signal(signal.SIGPIPE, handler)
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
            raise Refusal("the process that launches the program has ended unexpectedly") from None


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

    channel.sendall(pickle.dumps(_raise_stack(int(stack_bytes))))
    while streams := socket.recv_fds(channel, 1, 2)[1]:
        reply: Run | OSError
        try:
            reply = watch(command, streams, float(seconds), pause)
        except OSError as error:
            reply = error
        for stream in streams:
            os.close(stream)
        channel.sendall(pickle.dumps(reply))


def _raise_stack(wanted: int) -> str:
    """For the processes that this one starts. Returns why they get less, or nothing if they do not."""
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return ""
    # Each thread of the program reserves a stack of this size too, which counts against these limits.
    for option, kind in ("-v", resource.RLIMIT_AS), ("-d", resource.RLIMIT_DATA):
        if resource.getrlimit(kind)[0] != resource.RLIM_INFINITY:
            return f"herring does not raise it under ulimit {option}"
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    try:
        resource.setrlimit(resource.RLIMIT_STACK, (allowed, hard))
    except (OSError, ValueError):  # as on macOS
        return "herring cannot raise it here; try ulimit -s hard"
    return "" if allowed == wanted else "ulimit -Hs allows less"
