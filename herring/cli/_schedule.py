"""Which shape and size each run of `stress` gets."""

from collections.abc import Iterator
from itertools import chain, cycle

from herring.problems._problem import Problem

TINY_SIZE, MIDDLE_SIZE = 40, 3000
# A problem's first few shapes mix all kinds of query, so they find the most logic bugs.
VARIED_SHAPES = 3
# A program that is both wrong and slow should fail on a small input first, since a time-out is not shrunk.
LEAST_SMALL_RUNS = 20


def schedule(problem: Problem, shapes: list[str], runs: int, largest: int) -> Iterator[tuple[str, int]]:
    """The first half grows from minimal to every shape at full size, and the second starts again from tiny.

    With too few runs for that, the small inputs still come first, and only the most hostile shapes follow.
    """
    full = min(len(shapes), (runs + 2) // 4)
    small = min(runs - full, max(runs // 2 - full, LEAST_SMALL_RUNS))
    minimal = [shape for shape in shapes if problem.shapes[shape].is_minimal][
        : max(0, small - LEAST_SMALL_RUNS)
    ]
    for shape in minimal:
        yield shape, problem.smallest_size
    turns = chain.from_iterable(zip(cycle(shapes[:VARIED_SHAPES]), cycle(shapes[VARIED_SHAPES:] or shapes)))
    for size in _growing(problem.smallest_size, small - len(minimal)):
        yield next(turns), min(size, largest)
    for shape in shapes[len(shapes) - full :]:
        yield shape, largest
    for size in _growing(problem.smallest_size, runs - small - full):
        yield next(turns), min(size, largest)


def _growing(smallest: int, count: int) -> Iterator[int]:
    middle = count // 4
    tiny = count - middle
    for number in range(1, tiny + 1):
        yield smallest + (TINY_SIZE - smallest) * number // tiny
    for number in range(1, middle + 1):
        yield round(TINY_SIZE * (MIDDLE_SIZE / TINY_SIZE) ** (number / middle))
