"""The `herring` command. Only its command line is public."""

import sys
from importlib import import_module

from herring import __version__
from herring.problems import _NAMES
from herring.problems._entry import Refusal, end_quietly_on_signals, report, write_output

_COMMANDS = {
    "solve": "answer an input, as herring-PROBLEM does",
    "gen": "print a valid input, or write a suite of them",
    "check": "hold an input to the statement's bounds",
    "show": "trace a small input, query by query",
    "stress": "find a small input that breaks your program",
}
_HELP = f"""\
usage: herring COMMAND PROBLEM ...

Solves, generates, checks and traces inputs for a contest problem, and tests your solution.

{"".join(f"  {name:8}{meaning}{chr(10)}" for name, meaning in _COMMANDS.items())}
PROBLEM is one of: {", ".join(_NAMES)}. See herring COMMAND --help, and herring --version.
"""


def main() -> int:
    end_quietly_on_signals()
    command, *arguments = sys.argv[1:] or [""]
    program = f"herring {command}" if command in _COMMANDS else "herring"
    try:
        if command in _COMMANDS:
            status: int = import_module(f"herring.cli._{command}").run(arguments)
            return status
        if command not in ("-h", "--help", "--version"):
            raise Refusal(f"expected one of the commands {', '.join(_COMMANDS)}; see herring --help")
        write_output((f"herring {__version__}\n" if command == "--version" else _HELP).encode())
    except Refusal as refusal:
        return report(program, str(refusal))
    except OSError as error:
        return report(program, error.strerror or str(error))
    except MemoryError:
        return report(program, "not enough memory for this input")
    return 0
