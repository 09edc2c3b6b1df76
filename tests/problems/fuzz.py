"""Fuzzes the reader or a solver with Atheris: python tests/problems/fuzz.py TARGET [libFuzzer's options].

docs/contributing.md gives the build that this needs.
"""

import sys
from importlib import import_module

import atheris
from test_reader import check_against_python, in_pieces, plain

from herring.problems._reader import InputError


def check_solver(problem, data):
    solve = import_module(f"herring.problems.{problem}._loop").solve
    naive = import_module(f"herring.problems.{problem}._naive").solve
    for flags in [{}, {"simultaneous": True}] if problem == "fallacy" else [{}]:
        try:
            answers = solve(in_pieces(data, 1 + len(data) % 50), **flags)
        except InputError as error:
            assert error.line >= 1 and str(error).isprintable()
        else:
            assert answers == naive(plain(data), **flags)


if __name__ == "__main__":
    target = sys.argv.pop(1)
    atheris.Setup(
        sys.argv, check_against_python if target == "reader" else lambda data: check_solver(target, data)
    )
    atheris.Fuzz()
