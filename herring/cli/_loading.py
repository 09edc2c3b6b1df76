"""Reads a user's file into cases, and stops at its first fault."""

import re
from collections.abc import Callable
from itertools import islice

from herring.problems._entry import Input, Refusal, locate
from herring.problems._problem import Case, Problem
from herring.problems._reader import InputError, Reader

# How many integers a reader can take in whole, and how many `show` traces.
MOST_INTEGERS, MOST_TRACED = 500, 5000


def is_readable(data: bytes | bytearray, most: int = MOST_INTEGERS) -> bool:
    return next(islice(re.finditer(rb"[0-9]+", data), most, None), None) is None


def load_cases(
    problem: Problem, path: str, accept: Callable[[Callable[[int], bytes]], object], *, to_trace: bool = False
) -> list[Case]:
    """`accept` reads the input to its end, or raises `InputError`."""
    # With one space for each gap, so that blank lines take no memory.
    kept = bytearray()

    def read(most: int) -> bytes:
        if to_trace and not is_readable(kept, MOST_TRACED):
            raise Refusal(f"the input is too large to trace: the limit is {MOST_TRACED} integers")
        piece = source.read(most)
        kept[-1:] = re.sub(rb"[^-0-9]+", b" ", kept[-1:] + piece)
        return piece

    try:
        with Input(path) as source:
            accept(read)
    except InputError as error:
        raise Refusal(locate(error, path)) from None
    return problem.parse(Reader(bytes(kept)))
