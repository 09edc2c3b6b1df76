"""Which shape and size each run of `stress` gets."""

from collections.abc import Iterator
from itertools import chain, cycle

from herring.problems._problem import Problem

TINY_SIZE, MIDDLE_SIZE = 40, 3000
# A problem's first few shapes mix all kinds of query, so they find the most logic bugs.
VARIED_SHAPES = 3


def schedule(problem: Problem, shapes: list[str], runs: int, largest: int) -> Iterator[tuple[str, int]]:
    """The first half grows from tiny to every shape at full size, and the second starts again from tiny.

    If half the runs are too few for that, the most hostile shapes come at full size at the very end.
    """
    if runs // 2 >= len(shapes):
        full, later = len(shapes), runs - runs // 2
    else:
        full, later = (runs + 2) // 4, 0
    turns = chain.from_iterable(zip(cycle(shapes[:VARIED_SHAPES]), cycle(shapes[VARIED_SHAPES:] or shapes)))
    for size in _growing(problem.smallest_size, runs - full - later):
        yield next(turns), min(size, largest)
    for shape in shapes[len(shapes) - full :]:
        yield shape, largest
    for size in _growing(problem.smallest_size, later):
        yield next(turns), min(size, largest)


def _growing(smallest: int, count: int) -> Iterator[int]:
    middle = count // 4
    tiny = count - middle
    for number in range(1, tiny + 1):
        yield smallest + (TINY_SIZE - smallest) * number // tiny
    for number in range(1, middle + 1):
        yield round(TINY_SIZE * (MIDDLE_SIZE / TINY_SIZE) ** (number / middle))
