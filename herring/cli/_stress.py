"""Runs your program on tiny inputs, then on larger and hostile ones, and shrinks the first that it fails.

Status 0: all passed. 1: a failure was found. 2: a bad call, or trouble that is not your program's.
"""

import os
import signal
import stat
import sys
import threading
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

from herring.cli._costs import Costs
from herring.cli._judging import Judge, Trial, Verdict
from herring.cli._loading import MOST_INTEGERS, is_readable, load_cases
from herring.cli._options import Parser, check_shape, check_size
from herring.cli._running import Program
from herring.cli._schedule import schedule
from herring.cli._shrinking import SECONDS, Shrinker
from herring.problems._entry import Refusal, input_name, write_output
from herring.problems._generating import render
from herring.problems._problem import STATEMENT_SIZE, Problem
from herring.problems._reader import Reader

# The default allows for a machine that is slower than a judge's.
TIME_ALLOWANCE = 3


@dataclass(frozen=True)
class Test:
    data: bytes
    # Where the input comes from: in a few words, and in enough to get it again.
    origin: str
    recipe: str


def run(arguments: list[str]) -> int:
    problem, flags, options = read_call(arguments)
    tests = generated(problem, options) if options.input is None else [given(problem, options.input)]
    unwind_on_signals()
    # tqdm's own lock is shared between processes, which on macOS takes a helper that warns when we end.
    tqdm.set_lock(threading.RLock())
    # Its monitor thread could take a signal, which would then not wake this one.
    tqdm.monitor_interval = 0
    with closing(Program(options.command, options.time_limit, problem.megabytes << 20)) as program:
        passed = run_tests(Judge(problem, flags, program), tests, options)
    return 0 if passed else 1


def read_call(arguments: list[str]) -> tuple[Problem, dict[str, bool], Namespace]:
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
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--shape", metavar="NAME", help="use only this kind of input; see herring gen --list")
    only.add_argument("--input", metavar="FILE", help="test and shrink this one input instead")
    end = arguments.index("--") if "--" in arguments else len(arguments)
    problem, flags, options = parser.read(arguments[:end])
    options.command = arguments[end + 1 :]
    if options.time_limit is None:
        options.time_limit = TIME_ALLOWANCE * problem.seconds
    check_size(problem, "--max-size", options.max_size)
    check_shape(problem, options.shape)
    if not options.command:
        parser.error("give your program's command after --")
    if options.runs < 1 or not options.time_limit > 0:
        parser.error(f"{'--runs' if options.runs < 1 else '--time-limit'} must be more than 0")
    if options.save:
        check_save(options.save)
    return problem, flags, options


def check_save(path: Path) -> None:
    try:
        is_usable = not stat.S_ISDIR(path.stat().st_mode)
    except (FileNotFoundError, NotADirectoryError):
        is_usable = path.parent.is_dir()
    except OSError as error:
        raise Refusal(f"cannot save to {path}: {error.strerror}") from None
    if not is_usable:
        raise Refusal(f"cannot save to {path}: it must name a file in a folder that exists")


def unwind_on_signals() -> None:
    """So that the user's program has ended by the time that this one has."""
    for name in {"SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"} & set(dir(signal)):
        if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))


def generated(problem: Problem, options: Namespace) -> Iterator[Test]:
    shapes = [options.shape] if options.shape else list(problem.shapes)
    plan = schedule(problem, shapes, options.runs, options.max_size)
    for seed, (shape, size) in enumerate(plan, options.seed):
        yield Test(
            problem.shapes[shape].generate(size, seed),
            f"the shape {shape} at size {size} (seed {seed})",
            f"run {seed - options.seed + 1}, whose input comes from\n"
            f"    herring gen {options.problem} --shape {shape} --size {size} --seed {seed}",
        )


def given(problem: Problem, path: str) -> Test:
    """The program gets the integers laid out as a judge would give them, however the file was typed."""
    cases = load_cases(problem, path, problem.check_whole)
    return Test(render(problem.rows(cases)), input_name(path), input_name(path))


def run_tests(judge: Judge, tests: Iterable[Test], options: Namespace) -> bool:
    costs = Costs(judge.problem)
    is_generated = options.input is None
    with progress_bar("testing", options.runs if is_generated else 1) as progress:
        for test in tests:
            trial = judge.run(test.data)
            costs.add(trial.outcome.run, test.origin)
            if trial.verdict is not Verdict.PASSED:
                break
            progress.update()
    if trial.verdict is Verdict.PASSED:
        runs = f"all {options.runs} runs" if options.runs > 1 else "the only run"
        say(f"{runs if is_generated else test.origin} passed", *costs.lines())
        return True
    say(f"{trial.verdict.value} on {test.recipe}")
    report_failure(judge, trial, options.save or default_save(options), costs)
    return False


def default_save(options: Namespace) -> Path:
    """A retest replaces no file: it could be the input, or the failure that the input was shrunk from."""
    path, number = Path(f"{options.problem}-failure.in"), 1
    while options.input is not None and path.exists():
        number += 1
        path = Path(f"{options.problem}-failure-{number}.in")
    return path


def progress_bar(title: str, total: int | None) -> "tqdm[NoReturn]":
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    # tqdm would not wait for a non-blocking one.
    is_hidden = not is_terminal or (sys.platform != "win32" and not os.get_blocking(2))
    return tqdm(desc=title, total=total, unit=" runs", leave=False, disable=is_hidden, delay=0.5, miniters=1)


def shrink(judge: Judge, first: Trial) -> Trial:
    """Also says how far it got."""
    smallest = first
    with progress_bar("shrinking", None) as progress:

        def fails(data: bytes) -> bool:
            nonlocal smallest
            progress.update()
            if (trial := judge.run(data)).verdict is first.verdict:
                smallest = trial
            return trial is smallest

        shrinker = Shrinker(judge.problem, judge.problem.parse(Reader(first.data)), fails)
        if first.verdict is Verdict.WRONG and (place := judge.first_difference(first, shrinker.cases).place):
            shrinker.cut_after(*place)
        else:
            shrinker.cut_by_bisection()
        shrinker.shrink()
    count = len(smallest.data.split())
    is_printed = is_readable(smallest.data)
    if count < len(first.data.split()):
        result = f"It shrinks to {'these ' if is_printed else ''}{count} integers"
    else:
        its = "these" if is_printed else "its"
        result = f"Shrinking found no failing input smaller than {its} {count} integers"
    if shrinker.is_out_of_time():
        result += f" in {SECONDS} s"
    if is_printed:
        say(f"\n{result}:\n\n{smallest.data.decode()}")
    else:
        say(f"\n{result}; more than {MOST_INTEGERS} are not printed.")
    return smallest


def report_failure(judge: Judge, first: Trial, path: Path, costs: Costs) -> None:
    trial = shrink(judge, first) if first.verdict in (Verdict.WRONG, Verdict.CRASHED) else first
    for line in judge.explain(trial, path):
        say(line)
    if trial.verdict is Verdict.WRONG:
        for line in judge.other_readings([first, trial]):
            say(line)
    try:
        path.write_bytes(trial.data)
    except OSError as error:
        say(*costs.lines())
        raise Refusal(f"cannot save to {path}: {error.strerror}") from None
    say(f"The input is saved in {path}", *costs.lines())


def say(*lines: str) -> None:
    """In one write, so that a reader who leaves after the first line does not change the status."""
    write_output("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))
