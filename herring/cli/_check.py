"""Holds an input to the statement's bounds: status 0, or 1 with the line and the bound that it breaks."""

from herring.cli._options import Parser
from herring.problems._entry import Input, locate, report, write_output
from herring.problems._reader import InputError


def run(arguments: list[str]) -> int:
    parser = Parser("check", __doc__, answers=False)
    parser.add_file()
    problem, _, options = parser.read(arguments)
    try:
        with Input(options.file) as source:
            problem.check_whole(source.read)
    except InputError as error:
        report(parser.prog, locate(error, options.file))
        return 1
    write_output(b"ok: the input is within the statement's bounds\n")
    return 0
