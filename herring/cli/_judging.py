"""Judges one run of the user's program, and says what went wrong."""

import signal
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import zip_longest

from herring.cli._running import MOST_OUTPUT, Ending, Outcome, run_program
from herring.cli._show import query_name
from herring.problems._problem import Problem
from herring.problems._reader import Reader

LONGEST_QUOTE, ERROR_LINES = 40, 8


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
class Judge:
    problem: Problem
    flags: dict[str, bool]
    command: list[str]
    seconds: float

    def run(self, data: bytes) -> Trial:
        outcome = run_program(self.command, data, self.seconds)
        if outcome.ending is not Ending.EXITED:
            verdict = Verdict.FLOODED if outcome.ending is Ending.FLOODED else Verdict.TIMED_OUT
        elif outcome.status:
            verdict = Verdict.CRASHED
        else:
            verdict = Verdict.PASSED if self._agrees(data, outcome, self.flags) else Verdict.WRONG
        return Trial(data, outcome, verdict)

    def explain(self, trial: Trial) -> Iterator[str]:
        if trial.verdict is Verdict.TIMED_OUT:
            yield f"The program was still running after {self.seconds:g} s."
        elif trial.verdict is Verdict.FLOODED:
            yield f"The program printed more than {MOST_OUTPUT >> 20} MB."
        elif trial.verdict is Verdict.CRASHED:
            yield f"The program {_ending(trial.outcome.status)}."
            for line in trial.outcome.last_errors.decode(errors="replace").splitlines()[-ERROR_LINES:]:
                yield "    " + "".join(letter if letter.isprintable() else " " for letter in line)
        else:
            yield self._first_difference(trial)

    def other_readings(self, trials: list[Trial]) -> Iterator[str]:
        for flag, meaning in self.problem.solver.flags.items():
            toggled = {**self.flags, flag: not self.flags.get(flag)}
            if all(self._agrees(trial.data, trial.outcome, toggled) for trial in trials):
                way = "with" if toggled[flag] else "without"
                yield f"The program agrees with the other reading: try again {way} --{flag} ({meaning})."

    def _agrees(self, data: bytes, outcome: Outcome, flags: dict[str, bool]) -> bool:
        return outcome.output.split() == self.problem.solver.solve(data, **flags).split()

    def _first_difference(self, trial: Trial) -> str:
        cases = self.problem.parse(Reader(trial.data))
        asks = (
            f"{query_name(cases, case_number, number)} ({self.problem.words(query)})"
            for case_number, case in enumerate(cases, 1)
            for number, query in enumerate(case.queries, 1)
            if query[0] == self.problem.ask
        )
        expected = self.problem.solver.solve(trial.data, **self.flags).split()
        answers = enumerate(zip_longest(asks, expected, trial.outcome.output.split()), 1)
        number, (ask, right, got) = next(answer for answer in answers if answer[1][1] != answer[1][2])
        if right is None:
            return f"Expected {number - 1} answers, but the output goes on with {_quote(got)}."
        printed = "the output ends" if got is None else f"got {_quote(got)}"
        return f"Answer {number}, to {ask}: expected {right.decode()}, but {printed}."


def _quote(token: bytes) -> str:
    return repr(token[:LONGEST_QUOTE])[2:-1] + ("..." if len(token) > LONGEST_QUOTE else "")


def _ending(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status if status < 256 else hex(status)}"
