"""Answers an input, as herring-PROBLEM does. `herring solve PROBLEM --help` shows the input's format."""

from herring.cli._options import Parser
from herring.problems import _NAMES
from herring.problems._problem import load


def run(arguments: list[str]) -> int:
    name = next((word for word in arguments if not word.startswith("-")), None)
    if name in _NAMES:
        arguments.remove(name)
        return load(name).solver.run(arguments, f"herring solve {name}")
    parser = Parser("solve", __doc__)
    parser.add_file()
    parser.read(arguments)
    parser.error("expected a problem")
