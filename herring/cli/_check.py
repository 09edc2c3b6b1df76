"""Holds an input to the statement's bounds: status 0, or 1 with the line and the bound that it breaks."""

from herring.cli._options import Parser
from herring.problems._entry import locate, read_input, report, write_output
from herring.problems._reader import InputError, Reader


def run(arguments: list[str]) -> int:
    parser = Parser("check", __doc__, answers=False)
    parser.add_file()
    problem, _, options = parser.read(arguments)
    try:
        problem.check(reader := Reader(read_input(options.file)))
        reader.finish()
    except InputError as error:
        report(parser.prog, locate(error, options.file))
        return 1
    write_output(b"ok: the input is within the statement's bounds\n")
    return 0
