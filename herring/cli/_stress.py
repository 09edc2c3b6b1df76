"""Runs your program on tiny inputs, then on larger and hostile ones, and shrinks the first that it fails.

Status 0: all passed. 1: a failure was found. 2: a bad call.
"""

import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from itertools import chain, cycle
from pathlib import Path

from tqdm import tqdm

from herring.cli._judging import Judge, Trial, Verdict
from herring.cli._loading import MOST_INTEGERS, is_readable
from herring.cli._options import Parser, check_size
from herring.cli._shrinking import Shrinker
from herring.problems._entry import Refusal, write_output
from herring.problems._problem import STATEMENT_SIZE, Problem
from herring.problems._reader import Reader

# The default allows for a machine that is slower than a judge's.
TIME_ALLOWANCE = 3
TINY_SIZE, MIDDLE_SIZE = 40, 3000
# A problem's first few shapes mix all kinds of query, so they find the most logic bugs.
VARIED_SHAPES = 3


def run(arguments: list[str]) -> int:
    judge, options = read_call(arguments)
    # Unwinding, unlike the default action, ends the user's program too.
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & set(dir(signal)):
        if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    plan = schedule(judge.problem, options.runs, options.max_size)
    with tqdm(plan, "testing", options.runs, leave=False, unit="run", disable=None, delay=0.5) as progress:
        for number, (shape, size) in enumerate(progress):
            seed = options.seed + number
            trial = judge.run(judge.problem.shapes[shape].generate(size, seed))
            if trial.verdict is not Verdict.PASSED:
                break
        else:
            progress.close()
            say(f"all {options.runs} runs passed")
            return 0
    say(f"{trial.verdict.value} on run {number + 1}, whose input comes from")
    say(f"    herring gen {options.problem} --shape {shape} --size {size} --seed {seed}")
    report_failure(judge, trial, options.save or Path(f"{options.problem}-failure.in"))
    return 1


def read_call(arguments: list[str]) -> tuple[Judge, Namespace]:
    parser = Parser("stress", __doc__)
    parser.usage = "%(prog)s PROBLEM [options] -- COMMAND..."
    parser.add_argument("--runs", type=int, default=200, metavar="N", help="(default: 200)")
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="(default: 1)")
    parser.add_argument(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help=f"for each run (default: {TIME_ALLOWANCE} times the statement's)",
    )
    parser.add_argument(
        "--max-size",
        type=int,
        default=STATEMENT_SIZE,
        metavar="N",
        help="for a program that is known to be slow",
    )
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help="where a failing input goes (default: PROBLEM-failure.in)"
    )
    end = arguments.index("--") if "--" in arguments else len(arguments)
    problem, flags, options = parser.read(arguments[:end])
    seconds = TIME_ALLOWANCE * problem.seconds if options.time_limit is None else options.time_limit
    check_size(problem, "--max-size", options.max_size)
    if not arguments[end + 1 :]:
        parser.error("give your program's command after --")
    if options.runs < 1 or not seconds > 0:
        parser.error(f"{'--runs' if options.runs < 1 else '--time-limit'} must be more than 0")
    if options.save and (options.save.is_dir() or not options.save.parent.is_dir()):
        raise Refusal(f"cannot save to {options.save}: it must name a file in a folder that exists")
    return Judge(problem, flags, arguments[end + 1 :], seconds), options


def schedule(problem: Problem, runs: int, largest: int) -> Iterator[tuple[str, int]]:
    """Shapes and sizes: mostly tiny, then growing, and last the most hostile shapes at full size."""
    shapes = list(problem.shapes)
    full = min(len(shapes), (runs + 2) // 4)
    middle = (runs - full) // 4
    tiny = runs - full - middle
    turns = chain.from_iterable(zip(cycle(shapes[:VARIED_SHAPES]), cycle(shapes[VARIED_SHAPES:])))
    for number in range(tiny):
        size = problem.smallest_size + (TINY_SIZE - problem.smallest_size) * (number + 1) // tiny
        yield next(turns), min(size, largest)
    for number in range(middle):
        size = round(TINY_SIZE * (MIDDLE_SIZE / TINY_SIZE) ** ((number + 1) / middle))
        yield next(turns), min(size, largest)
    for shape in shapes[len(shapes) - full :]:
        yield shape, largest


def shrunk(judge: Judge, first: Trial) -> Trial:
    smallest = first
    with tqdm(desc="shrinking", unit=" runs", leave=False, disable=None, delay=0.5) as progress:

        def fails(data: bytes) -> bool:
            nonlocal smallest
            progress.update()
            if (trial := judge.run(data)).verdict is first.verdict:
                smallest = trial
            return trial is smallest

        Shrinker(judge.problem, judge.problem.parse(Reader(first.data)), fails).shrink()
    return smallest


def report_failure(judge: Judge, first: Trial, path: Path) -> None:
    trial = first
    if first.verdict in (Verdict.WRONG, Verdict.CRASHED):
        trial = shrunk(judge, first)
        count = len(trial.data.split())
        if is_readable(trial.data):
            say(f"\nIt shrinks to these {count} integers:\n\n{trial.data.decode()}")
        else:
            say(f"\nIt shrinks to {count} integers; more than {MOST_INTEGERS} are not printed.")
    for line in judge.explain(trial):
        say(line)
    if trial.verdict is Verdict.WRONG:
        for line in judge.other_readings([first, trial]):
            say(line)
    try:
        path.write_bytes(trial.data)
    except OSError as error:
        raise Refusal(f"cannot save to {path}: {error.strerror}") from None
    say(f"The input is saved in {path}")


def say(line: str) -> None:
    write_output(f"{line}\n".encode(errors="backslashreplace"))
