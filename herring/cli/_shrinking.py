"""Makes a failing input smaller, while it stays valid and keeps failing."""

import time
from collections.abc import Callable
from functools import partial

from herring.problems._generating import render
from herring.problems._problem import Case, Problem, up_to

SECONDS = 20


class Shrinker:
    def __init__(self, problem: Problem, cases: list[Case], fails: Callable[[bytes], bool]) -> None:
        self.problem = problem
        self.cases = cases
        self._fails = fails
        self._tried = {hash(render(problem.rows(cases)))}
        self._deadline = time.monotonic() + SECONDS

    def cut_after(self, index: int, number: int) -> None:
        self._try(up_to(self.cases, index, number))

    def cut_by_bisection(self) -> None:
        """Looks for the query that fails. Cutting the end off is quick, since the rest stays as it is."""
        index, passing = len(self.cases) - 1, 0
        while (failing := len(self.cases[index].queries)) > passing + 1 and not self.is_out_of_time():
            self.cut_after(index, middle := (passing + failing) // 2)
            if len(self.cases[index].queries) == failing:
                passing = middle

    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def shrink(self) -> list[Case]:
        """Goes on until no one removal helps, or time is up."""
        before = None
        while before is not self.cases:
            before = self.cases
            self._remove(lambda: len(self.cases), self._without_cases)
            for index in range(len(self.cases)):
                self._shrink_case(index)
        for index in range(len(self.cases)):
            for plainer in self.problem.plainer(self.cases[index]):
                self._try(self._with(index, plainer))
        return self.cases

    def _shrink_case(self, index: int) -> None:
        def reduced(without: Callable[[Case, int, int], Case], start: int, stop: int) -> list[Case]:
            return self._with(index, without(self.cases[index], start, stop))

        self._remove(lambda: len(self.cases[index].queries), partial(reduced, self.problem.without_queries))
        self._remove(lambda: len(self.cases[index].start), partial(reduced, self.problem.without_nodes))

    def _remove(self, count: Callable[[], int], without: Callable[[int, int], list[Case]]) -> None:
        """Tries halves, then quarters and so on, from the end, since later items depend on earlier ones."""
        width = count()
        while width > 1:
            width, stop = (width + 1) // 2, count()
            while stop > 0 and not self.is_out_of_time():
                start = max(0, stop - width)
                if stop - start < count():
                    self._try(without(start, stop))
                stop = start

    def _without_cases(self, start: int, stop: int) -> list[Case]:
        return self.cases[:start] + self.cases[stop:]

    def _with(self, index: int, case: Case) -> list[Case]:
        return [*self.cases[:index], case, *self.cases[index + 1 :]]

    def _try(self, cases: list[Case]) -> None:
        if cases == self.cases or self.is_out_of_time():
            return
        data = render(self.problem.rows(cases))
        if hash(data) not in self._tried:
            self._tried.add(hash(data))
            if self._fails(data):
                self.cases = cases
