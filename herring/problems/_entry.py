"""The command line that all solvers share.

Importing argparse, signal or typing would take longer than solving most inputs, so none is used.
"""

import _signal  # type: ignore[import-not-found]
import gc
import os
import sys

from herring import __version__
from herring.problems._reader import InputError, prepare_heap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

REFUSED = 2


class Refusal(Exception):
    """A bad call or a broken input: one line on standard error, and status 2."""


class Solver:
    """A problem's command. Each key of `flags` is both `--key` and a keyword of `solve`."""

    def __init__(
        self, name: str, description: str, solve: "Callable[..., bytes]", flags: dict[str, str]
    ) -> None:
        self.name = name
        self.description = description
        self.solve = solve
        self.flags = flags

    def run(self, arguments: "Sequence[str]", program: str) -> int:
        """Runs as a whole process, under the name `program`, and returns the exit status."""
        end_quietly_on_signals()
        prepare_heap()
        gc.freeze()  # spares the collection at exit a walk over all of the interpreter's objects
        try:
            write_output(self._output(arguments, program))
        except Refusal as refusal:
            return report(program, str(refusal))
        except MemoryError:
            return report(program, "not enough memory for this input")
        return 0

    def _output(self, arguments: "Sequence[str]", program: str) -> bytes:
        options, paths = _separate(arguments)
        if "--help" in options or "-h" in options:
            return self._help(program).encode()
        if "--version" in options:
            return f"{program} {__version__}\n".encode()
        for option in options:
            if option.removeprefix("--") not in self.flags:
                raise Refusal(f"unknown option {option}; see {program} --help")
        if len(paths) > 1:
            raise Refusal(f"expected one input file, but got {len(paths)}; see {program} --help")
        path = paths[0] if paths else "-"
        try:
            with Input(path) as source:
                return self.solve(source.read, **{option.removeprefix("--"): True for option in options})
        except InputError as error:
            raise Refusal(locate(error, path)) from None

    def _help(self, program: str) -> str:
        options = {f"--{flag}": meaning for flag, meaning in self.flags.items()}
        usage = " ".join([program, *(f"[{option}]" for option in options), "[FILE]"])
        rows = {
            "FILE": "the input; standard input if it is left out or is -",
            **options,
            "-h, --help": "show this text",
            "--version": "show the version",
        }
        table = "".join(f"  {name:16}{meaning}\n" for name, meaning in rows.items())
        return f"usage: {usage}\n\n{self.description}\n{table}\nA broken input gets one line and status 2.\n"


def _separate(arguments: "Sequence[str]") -> tuple[list[str], list[str]]:
    """The options and the paths. Everything after `--` is a path."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = [word for word in arguments[:end] if word.startswith("-") and word != "-"]
    return options, [word for word in arguments[:end] if word not in options] + list(arguments[end + 1 :])


def end_quietly_on_signals() -> None:
    """Lets Ctrl-C and a closed pipe end the process as they would end a C program."""
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    if hasattr(_signal, "SIGPIPE"):
        _signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)


def exit_at_once(status: int) -> None:
    """For the console scripts only: taking the interpreter down costs up to 4% of a run."""
    os._exit(status)


class Input:
    """A file, or standard input for `-`. It is read in pieces, because it may have no end."""

    def __init__(self, path: str) -> None:
        self._path = path
        try:
            self._file = open(0 if path == "-" else path, "rb", buffering=0, closefd=path != "-")  # noqa: SIM115
        except OSError as error:
            raise self._refusal(error) from None

    def __enter__(self) -> "Input":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def read(self, most: int) -> bytes:
        try:
            while (piece := self._file.read(most)) is None:
                _wait_until_ready([self._file.fileno()], [])
        except OSError as error:
            raise self._refusal(error) from None
        return piece

    def _refusal(self, error: OSError) -> Refusal:
        return Refusal(f"{input_name(self._path)}: {error.strerror}")


def _wait_until_ready(readers: list[int], writers: list[int]) -> None:
    """For a non-blocking stream. Making it block instead would also change it for whoever shares it."""
    if sys.platform == "win32":  # where select takes only sockets
        import time

        time.sleep(0.001)
    else:
        import select

        select.select(readers, writers, [])


def _write(descriptor: int, data: bytes) -> None:
    """Without a buffer, which Python would try to flush again at exit, and change the status if it failed."""
    rest = memoryview(data)
    with open(descriptor, "wb", buffering=0, closefd=False) as stream:
        while rest:
            if (written := stream.write(rest)) is None:
                _wait_until_ready([], [descriptor])
            rest = rest[written:]


def write_output(output: bytes) -> None:
    if not output:
        return
    if sys.stdout is None:  # its descriptor may be some other file's by now
        raise Refusal("cannot write the output: standard output is closed")
    try:
        _write(1, output)
    except OSError as error:
        import errno

        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives either for a closed pipe
            raise Refusal(f"cannot write the output: {error.strerror}") from None


def locate(error: InputError, path: str) -> str:
    return f"{input_name(path)}:{error.line}: {error}"


def report(program: str, message: str) -> int:
    if sys.stderr is not None:
        line = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in message)
        try:  # noqa: SIM105 (contextlib is slow to import)
            _write(2, f"{program}: {line}\n".encode(sys.stderr.encoding, "backslashreplace"))
        except OSError:
            pass  # the status is all that can still be told
    return REFUSED


def input_name(path: str) -> str:
    return "<stdin>" if path == "-" else path or "''"
