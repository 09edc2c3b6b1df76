"""What the subcommands' options have in common."""

from argparse import ArgumentParser, Namespace
from typing import NoReturn

from herring.problems import _NAMES
from herring.problems._entry import Refusal, write_output
from herring.problems._problem import STATEMENT_SIZE, Problem, load


class Parser(ArgumentParser):
    """Takes PROBLEM first and, if the command answers queries, the solvers' flags."""

    def __init__(self, command: str, description: str | None, *, answers: bool = True) -> None:
        super().__init__(f"herring {command}", description=description, allow_abbrev=False)
        self.add_argument("problem", choices=_NAMES, metavar="PROBLEM", help=", ".join(_NAMES))
        self._flags = []
        for name in _NAMES if answers else ():
            for flag, meaning in load(name).solver.flags.items():
                self.add_argument(f"--{flag}", action="store_true", help=f"{name} only: {meaning}")
                self._flags.append(flag)

    def add_file(self) -> None:
        self.add_argument("file", nargs="?", default="-", metavar="FILE", help="standard input if left out")

    def read(self, arguments: list[str]) -> tuple[Problem, dict[str, bool], Namespace]:
        """The problem, the keywords for its solver, and all the options."""
        options = self.parse_intermixed_args(arguments)
        problem, flags = load(options.problem), {flag: True for flag in self._flags if vars(options)[flag]}
        for flag in flags.keys() - problem.solver.flags.keys():
            raise Refusal(f"--{flag} does not apply to {options.problem}")
        return problem, flags, options

    def print_help(self, file: object = None) -> None:
        write_output(self.format_help().encode())

    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}; see {self.prog} --help")


def check_shape(problem: Problem, shape: str | None) -> None:
    if shape is not None and shape not in problem.shapes:
        raise Refusal(f"there is no shape {shape}; choose from {', '.join(problem.shapes)}")


def check_size(problem: Problem, option: str, size: int) -> None:
    if not problem.smallest_size <= size <= STATEMENT_SIZE:
        raise Refusal(f"{option} is {size}, but must be between {problem.smallest_size} and {STATEMENT_SIZE}")
