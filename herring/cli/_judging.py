"""Judges one run of the user's program, and says what went wrong."""

import signal
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import zip_longest
from pathlib import Path

from herring.cli._loading import is_readable
from herring.cli._running import Outcome, Program
from herring.cli._show import query_name
from herring.cli._watching import MOST_OUTPUT, Ending, Run
from herring.problems._generating import render
from herring.problems._problem import Case, Problem, spaced, up_to
from herring.problems._reader import Reader

LONGEST_QUOTE, ERROR_LINES = 40, 8
# A crash that comes by chance passes for the last query's doing at most once in 4^RERUNS reports.
RERUNS = 8
LONGEST_LINE = 240


class Verdict(Enum):
    PASSED = "passed"
    WRONG = "wrong answer"
    CRASHED = "crash"
    FLOODED = "too much output"
    TIMED_OUT = "time-out"


@dataclass(frozen=True)
class Trial:
    data: bytes
    outcome: Outcome
    verdict: Verdict


@dataclass(frozen=True)
class Difference:
    """The first answer that differs, counted from 1. One that is missing has no bytes."""

    number: int
    # The index of its case and the number of its query, or None if the output has too many answers.
    place: tuple[int, int] | None
    expected: bytes
    got: bytes


@dataclass(frozen=True)
class Judge:
    problem: Problem
    flags: dict[str, bool]
    program: Program

    def run(self, data: bytes) -> Trial:
        outcome = self.program.run(data)
        if outcome.run.ending is not Ending.EXITED:
            verdict = Verdict.FLOODED if outcome.run.ending is Ending.FLOODED else Verdict.TIMED_OUT
        elif outcome.run.status:
            verdict = Verdict.CRASHED
        else:
            verdict = Verdict.PASSED if self._agrees(data, outcome, self.flags) else Verdict.WRONG
        return Trial(data, outcome, verdict)

    def explain(self, trial: Trial, path: Path) -> Iterator[str]:
        """`path` is where the trial's input will be saved."""
        if trial.verdict is Verdict.TIMED_OUT:
            yield f"The program was still running after {self.program.seconds:g} s."
        elif trial.verdict is Verdict.FLOODED:
            yield f"The program printed more than {MOST_OUTPUT >> 20} MB."
        elif trial.verdict is Verdict.CRASHED:
            yield f"The program {_ending(trial.outcome.run.status)}."
            yield from _excerpt(trial.outcome.run.errors)
            yield from self._cause_of_crash(trial, path)
            if self._has_filled_its_stack(trial.outcome.run):
                yield "It took about as much memory as its stack holds, so it may recurse without end."
        else:
            yield from self._wrong_answer(trial, path)

    def other_readings(self, trials: list[Trial]) -> Iterator[str]:
        for flag, meaning in self.problem.solver.flags.items():
            toggled = {**self.flags, flag: not self.flags.get(flag)}
            if all(self._agrees(trial.data, trial.outcome, toggled) for trial in trials):
                way = "with" if toggled[flag] else "without"
                yield f"The program agrees with the other reading: try again {way} --{flag} ({meaning})."

    def _agrees(self, data: bytes, outcome: Outcome, flags: dict[str, bool]) -> bool:
        return outcome.output.split() == self.problem.solver.solve(data, **flags).split()

    def first_difference(self, trial: Trial, cases: list[Case]) -> Difference:
        places = (
            (index, number)
            for index, case in enumerate(cases)
            for number, query in enumerate(case.queries, 1)
            if query[0] == self.problem.ask
        )
        expected = self.problem.solver.solve(trial.data, **self.flags).split()
        answers = enumerate(zip_longest(places, expected, trial.outcome.output.split()), 1)
        return next(
            Difference(number, place, right or b"", got or b"")
            for number, (place, right, got) in answers
            if right != got
        )

    def _wrong_answer(self, trial: Trial, path: Path) -> Iterator[str]:
        cases = self.problem.parse(Reader(trial.data))
        difference = self.first_difference(trial, cases)
        if difference.place is None:
            surplus = _quote(difference.got)
            yield f"Expected {difference.number - 1} answers, but the output goes on with {surplus}."
            return
        index, number = difference.place
        ask = self._in_words(cases, index, number)
        printed = f"got {_quote(difference.got)}" if difference.got else "the output ends"
        yield f"Answer {difference.number}, to {ask}: expected {_quote(difference.expected)}, but {printed}."
        if not is_readable(trial.data):
            yield from self._as_written(cases, index, number, path)

    def _cause_of_crash(self, trial: Trial, path: Path) -> Iterator[str]:
        is_large = not is_readable(trial.data)
        yield f"Running it up to {RERUNS * (1 + is_large)} more times, to see whether the crash repeats."
        blame = list(self._blame(trial, path)) if is_large else []
        # After the runs behind the blame, in case the program has stopped crashing altogether.
        if self._always(trial.data, Verdict.CRASHED):
            yield f"It crashed in {RERUNS} of {RERUNS} reruns on this input."
            yield from blame
        else:
            yield (
                "It crashes only some of the time on this input, so the cause may lie in any query, "
                "and a smaller input may crash too."
            )
        if is_large and self.program.stack_obstacle:
            yield (
                "If the program recurses deeply, it may have run out of stack: a judge may give it "
                f"{self.problem.megabytes} MB, but {self.program.stack_obstacle}."
            )

    def _blame(self, trial: Trial, path: Path) -> Iterator[str]:
        cases = self.problem.parse(Reader(trial.data))
        index, number = len(cases) - 1, len(cases[-1].queries)
        shorter = render(self.problem.rows(up_to(cases, index, number - 1)))
        if number > 1 and self._always(shorter, Verdict.PASSED, Verdict.WRONG):
            query = self._in_words(cases, index, number)
            yield f"It crashed in 0 of {RERUNS} without the last query, {query}."
            yield from self._as_written(cases, index, number, path)

    def _always(self, data: bytes, *verdicts: Verdict) -> bool:
        return all(self.run(data).verdict in verdicts for _ in range(RERUNS))

    def _has_filled_its_stack(self, run: Run) -> bool:
        is_segfault = run.status in (-signal.SIGSEGV, 128 + signal.SIGSEGV)  # the second is from a shell
        is_large = (run.peak_bytes or 0) > 0.9 * (self.problem.megabytes << 20)
        return is_segfault and is_large and not self.program.stack_obstacle

    def _in_words(self, cases: list[Case], index: int, number: int) -> str:
        return (
            f"{query_name(cases, index + 1, number)} ({self.problem.words(cases[index].queries[number - 1])})"
        )

    def _as_written(self, cases: list[Case], index: int, number: int, path: Path) -> Iterator[str]:
        line = sum(1 for _ in self.problem.rows(up_to(cases, index, number)))
        written = self.problem.written(cases[index].queries[number - 1])
        yield f"That query is on line {line} of {path}: {spaced(written)}"
        yield from (f"    {step}" for step in self.problem.decoding(cases[index], number))


def _quote(token: bytes) -> str:
    return repr(token[:LONGEST_QUOTE])[2:-1] + ("..." if len(token) > LONGEST_QUOTE else "")


def _excerpt(errors: bytes) -> Iterator[str]:
    lines = errors.decode(errors="replace").splitlines()
    # A sanitizer names the cause at the start of a long report, which may follow the program's own log.
    lines = lines[next((index for index, line in enumerate(lines) if "Sanitizer:" in line), 0) :]
    if len(lines) > 2 * ERROR_LINES + 1:
        lines[ERROR_LINES:-ERROR_LINES] = ["..."]
    for line in lines:
        shown = "".join(letter if letter.isprintable() else " " for letter in line[:LONGEST_LINE])
        yield f"    {shown}{'...' if len(line) > LONGEST_LINE else ''}"


def _ending(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status if status < 256 else hex(status)}"
