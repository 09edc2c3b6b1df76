"""The three commands as whole processes, against contest solutions in C++. Needs g++ and a POSIX system."""

import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from herring.problems._generating import generate

ROUNDS, SECONDS_PER_WORKLOAD = 101, 8
STATEMENT_SIZE = 100_000

# The most that herring's time, less the interpreter's start-up, may be of the baseline's.
TARGETS = {
    "fallacy-random": 1.0,
    "fallacy-deep-lca": 0.4,
    "fallacy-strided": 0.25,
    "fallacy-wide-shifts": 0.8,
    "fallacy-narrow-edits": 0.9,
    "fallacy-broom": 0.1,
    "fallacy-broom-shaken": 0.4,
    "fallacy-broom-ragged": 0.5,
    "fallacy-broom-layered": 0.5,
    "fallacy-broom-bushy": 0.5,
    "fallacy-broom-interleaved": 0.5,
    "fallacy-broom-shifted": 0.35,
    "fallacy-broom-rattled": 0.5,
    "fallacy-broom-scattered": 0.25,
    "fallacy-sweep": 0.1,
    "fallacy-sweep-bristles": 0.12,
    "fallacy-sweep-shifted": 0.3,
    "fallacy-sweep-pinned": 0.15,
    "fallacy-sweep-split": 0.3,
    "fallacy-whole-shifts": 1.0,
    "osama-random": 0.4,
    "osama-few-values": 0.4,
    "osama-balanced": 0.4,
    "ziftawi-random": 0.7,
    "ziftawi-path": 0.7,
    "ziftawi-reversals": 0.7,
}
# Not a broom or a sweep: at ten times the size, the baseline takes minutes on one.
SCALED = ["fallacy-deep-lca", "fallacy-wide-shifts", "osama-random", "ziftawi-reversals"]

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Race:
    """Median seconds, and peak bytes."""

    ours: float
    baseline: float
    beyond_start_up: float
    our_memory: int
    baseline_memory: int

    @property
    def ratio(self) -> float:
        return self.beyond_start_up / self.baseline


class Track:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.case = folder / "case.in"
        self.case.touch()
        # Without cached bytecode, every run would compile herring's Python files again.
        self.environment = {
            key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"
        }

    def compiled(self, name: str) -> Path:
        program, source = self.folder / name, Path(__file__).with_name("baselines") / f"{name}.cpp"
        if not program.exists():
            subprocess.run(["g++", "-std=c++17", "-O3", "-march=native", "-o", program, source], check=True)
        return program

    def run(self, command: Command) -> tuple[float, subprocess.CompletedProcess[bytes]]:
        with self.case.open("rb") as case:
            began = time.perf_counter()
            done = subprocess.run(
                command, stdin=case, capture_output=True, check=True, cwd=self.folder, env=self.environment
            )
            return time.perf_counter() - began, done

    def rounds(self, *commands: Command) -> list[list[float]]:
        rounds: list[list[float]] = []
        while len(rounds) < 3 or (len(rounds) < ROUNDS and sum(map(sum, rounds)) < SECONDS_PER_WORKLOAD):
            rounds.append([self.run(command)[0] for command in commands])
        return rounds

    def race(self, workload: str, size: int = STATEMENT_SIZE) -> Race:
        problem, shape = workload.split("-", 1)
        self.case.write_bytes(generate(problem, shape, size))
        rivals = [[launcher(problem)], [self.compiled(problem)]]
        ours, theirs = (self.run([self.compiled("peak"), *command])[1] for command in rivals)
        if ours.stdout != theirs.stdout:
            raise SystemExit(f"{workload}: herring and the baseline give different answers")
        rounds = self.rounds(*rivals, bare_interpreter(problem))
        herring, baseline, _ = map(median, zip(*rounds, strict=True))
        return Race(herring, baseline, added_time(rounds), int(ours.stderr), int(theirs.stderr))

    def import_cost(self, name: str) -> float:
        python = [sys.executable, "-c"]
        return added_time(self.rounds([*python, f"from herring import {name}"], [*python, "pass"]))

    def command_cost(self, problem: str) -> float:
        self.case.write_bytes(generate(problem, "random", 5))
        return added_time(self.rounds([launcher(problem)], bare_interpreter(problem)))


def added_time(rounds: list[list[float]]) -> float:
    """The first command's time less the last's, within each round, since a machine's speed swings."""
    return median(times[0] - times[-1] for times in rounds)


def baseline_output(problem: str, case: bytes) -> bytes:
    with TemporaryDirectory() as folder:
        track = Track(Path(folder))
        track.case.write_bytes(case)
        return track.run([track.compiled(problem)])[1].stdout


def launcher(problem: str) -> Path:
    return Path(sysconfig.get_path("scripts"), f"herring-{problem}")


def bare_interpreter(problem: str) -> Command:
    """The launchers that an older pip writes import `re`, which is not herring's doing."""
    return [sys.executable, "-c", "import re" if "import re\n" in launcher(problem).read_text() else "pass"]
