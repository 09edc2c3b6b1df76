"""Checks and times herring against its rivals, and prints Markdown tables."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from tqdm import tqdm

from benchmarks import (
    charts,
    cliffs,
    clustering,
    commands,
    components,
    dsu,
    editing,
    forest,
    ids,
    linkage,
    parent_array,
    removals,
    reports,
    scale,
    sorted_treap,
    store,
    sums,
    threads,
    treap,
)
from benchmarks.measure import Comparison, Footprint

Row = Sequence[str]
STRUCTURES = {"parent_array": parent_array, "dsu": dsu, "treap": treap}
COMPARISON_HEADER = "Work", "herring", "Rival", "Its time", "Speed-up", "Target"
GROWTH_SIZES = [10**4, 10**5, 10**6, 10**7]


def print_table(title: str, header: Row, rows: Iterable[Row]) -> None:
    tqdm.write(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in tqdm(rows, title, unit=" rows", leave=False, disable=None):
        tqdm.write(f"| {' | '.join(row)} |")


def duration(seconds: float) -> str:
    unit, scale = ("ns", 1e9) if seconds < 1e-6 else ("µs", 1e6) if seconds < 1e-3 else ("ms", 1e3)
    return f"{seconds * scale:,.{1 if seconds * scale < 10 else 0}f} {unit}"


def verdict(target: float | None, is_met: Callable[[float], bool]) -> str:
    return "" if target is None else f"{round(target, 2):,g}" + ("" if is_met(target) else ", **missed**")


def comparison_row(comparison: Comparison) -> Row:
    ours, theirs = comparison.race()
    ratio = theirs / ours
    times = duration(ours), comparison.rival.name, duration(theirs), f"{ratio:.{2 if ratio < 10 else 0}f}"
    return comparison.work, *times, verdict(comparison.target, lambda target: ratio >= target)


def report_structure(module: ModuleType, options: argparse.Namespace) -> None:
    name = module.__name__.removeprefix("benchmarks.")
    for size in options.sizes:
        comparisons = module.comparisons(size)
        if size not in module.TARGET_SIZES:
            comparisons = (replace(comparison, target=None) for comparison in comparisons)
        print_table(f"{name}, n = {size:,}", COMPARISON_HEADER, map(comparison_row, comparisons))
    if module is treap:
        print_table(
            "treap, at fixed sizes",
            COMPARISON_HEADER,
            map(
                comparison_row,
                [*editing.comparisons(options.trace), treap.two_opt(), treap.reversals_and_sums()],
            ),
        )
    if module not in (clustering, linkage, reports, ids, store):
        print_footprints(name, module.footprints(options.sizes[-1]))


def print_footprints(name: str, footprints: Iterable[Footprint]) -> None:
    rows = (
        (each.state, f"{each.bytes_per_element:.1f}", verdict(each.target, each.bytes_per_element.__le__))
        for each in footprints
    )
    print_table(f"{name}, memory", ("State", "Bytes an element", "Target"), rows)


def report_removals(options: argparse.Namespace) -> None:
    size = options.sizes[-1]
    print_table(f"removals, n = {size:,}", COMPARISON_HEADER, map(comparison_row, removals.comparisons(size)))


def report_store(options: argparse.Namespace) -> None:
    size = options.sizes[-1]
    report_structure(store, options)
    ours, theirs = store.minhash_peaks(size)
    row = f"{ours / 2**20:.0f}", f"{theirs / 2**20:.0f}", verdict(2, (ours / theirs).__le__)
    print_table(f"`from_groups`, peak memory at n = {size:,}", ("herring MB", "Rival MB", "Target"), [row])
    ratios = (
        (edit, [store.slowest_read(size, edit, flag) for flag in (False, True)]) for edit in store.EDITS
    )
    rows = ((edit, *map("{:.2f}".format, both), verdict(1.5, max(both).__le__)) for edit, both in ratios)
    print_table(
        "the slowest read, over a first `labels`", ("Edit", "As built", "Once sorted", "Target"), rows
    )
    rows = ((work, duration(seconds)) for work, seconds in store.cliffs(size))
    print_table(f"groups and hubs, n = {size:,}", ("Work", "Its time"), rows)


def report_cliffs(options: argparse.Namespace) -> None:
    size = options.sizes[-1]
    header = "Graph", "build", *(name for name in cliffs.ROUNDS)
    rows = ((shape, *map(duration, cliffs.seconds(shape, size))) for shape in cliffs.SHAPES)
    print_table(f"Components on hostile graphs, n = {size:,}", header, rows)
    rows = ((shape, *map(duration, cliffs.removal_seconds(shape, size))) for shape in cliffs.REMOVAL_SHAPES)
    print_table(f"Removals on hostile graphs, n = {size:,}", ("Graph", *cliffs.REMOVALS), rows)
    rows = ((shape, *map(duration, linkage.hostile_seconds(shape, size))) for shape in linkage.HOSTILE_GRAPHS)
    print_table(f"Linkage on hostile input, n = {size:,}", ("Graph", *linkage.HOSTILE_CALLS), rows)
    rows = ((shape, *map(duration, forest.hostile_seconds(shape, size))) for shape in forest.HOSTILE_SHAPES)
    print_table(f"Forest on hostile shapes, n = {size:,}", ("Shape", *forest.HOSTILE_CALLS), rows)


def report_reports(options: argparse.Namespace) -> None:
    size = options.sizes[-1]
    report_structure(reports, options)
    rows = (
        (shape, *("; ".join(map(duration, both)) for both in reports.hostile_seconds(shape, size)))
        for shape in reports.HOSTILE_FORESTS
    )
    title = f"batches after a move, of every node and of ten, n = {size:,}"
    print_table(title, ("Shape", *reports.HOSTILE_CALLS), rows)


def report_scale(options: argparse.Namespace) -> None:
    size = options.sizes[-1]
    print_footprints(f"peaks at n = {size:,}", scale.footprints(size))
    rows = (
        (call, duration(seconds), duration(wait), verdict(500, (wait * 1e3).__le__))
        for call, seconds, wait in scale.waits(size)
    )
    print_table(f"Ctrl-C, n = {size:,}", ("Call", "Its time", "Longest wait", "Target"), rows)


def report_threads(options: argparse.Namespace) -> None:
    size = 2 * options.sizes[-1]

    def share(ratio: float, target: float) -> Row:
        return f"{ratio:.2f}", verdict(target, ratio.__le__)

    header = "Call", "Its time", "Longest stall", "Target", "Beside a busy thread", "Target"
    rows = (
        (each.call, duration(each.seconds), *share(each.stall, 0.15), *share(each.slowdown, 1.5))
        for each in threads.sharings(size)
    )
    print_table(f"other threads, n = {size:,}", header, rows)
    rows = ((ids, *share(threads.two_against_one(ids, size), 1.35)) for ids in threads.IDS)
    print_table(f"two graphs in two threads, n = {size:,}", ("Ids", "Against one", "Target"), rows)


def race_row(name: str, race: commands.Race, target: float | None) -> Row:
    ratios = f"{race.ours / race.baseline:.2f}", f"{race.ratio:.2f}", verdict(target, race.ratio.__le__)
    memory = f"{race.our_memory / 2**20:.0f}", f"{race.baseline_memory / 2**20:.0f}"
    return name, duration(race.ours), duration(race.baseline), *ratios, *memory


RACE_HEADER = "Workload", "herring", "C++", "Whole", "Ratio", "Target", "herring MB", "C++ MB"


def report_commands(track: commands.Track, options: argparse.Namespace) -> None:
    ratios = {}

    def races() -> Iterator[Row]:
        for workload, target in commands.TARGETS.items():
            race = track.race(workload)
            ratios[workload] = race.ratio
            yield race_row(workload, race, target)

    def start_ups() -> Iterator[Row]:
        for name in "SqrtParentArray", "Forest", "KeyedDSU", "Components", "ImplicitTreap":
            cost = track.import_cost(name)
            yield f"`from herring import {name}`", f"{cost * 1e3:.1f}", verdict(5, (cost * 1e3).__le__)
        for problem in "fallacy", "osama", "ziftawi":
            cost = track.command_cost(problem)
            yield f"`herring-{problem}`", f"{cost * 1e3:.1f}", verdict(3, (cost * 1e3).__le__)

    print_table("commands", RACE_HEADER, races())
    print_table("start-up", ("What", "Milliseconds added", "Target"), start_ups())
    if options.charts:
        charts.draw_ratios(ratios, options.charts / "commands.svg")


def report_growth(track: commands.Track, options: argparse.Namespace) -> None:
    seconds: dict[str, dict[int, float]] = {}
    costs = {}
    for module, size in tqdm(
        [(m, s) for m in STRUCTURES.values() for s in GROWTH_SIZES], disable=None, leave=False
    ):
        for scaling in module.scalings(size):
            if scaling.entrant.outcome(scaling.entrant.calls) != scaling.expected(scaling.entrant.calls):
                raise SystemExit(f"{scaling.work}: wrong answer at {size:,} elements")
            seconds.setdefault(scaling.work, {})[size] = min(
                scaling.entrant.seconds_per_call() for _ in range(2)
            )
            costs[scaling.work] = scaling.cost
    sizes = [f"{size:,}" for size in GROWTH_SIZES]
    rows = ((work, costs[work], *map(duration, by_size.values())) for work, by_size in seconds.items())
    print_table("growth in time", ("Work", "Cost", *sizes), rows)
    memory = (
        (name, *(f"{next(module.footprints(size)).bytes_per_element:.1f}" for size in GROWTH_SIZES))
        for name, module in STRUCTURES.items()
    )
    print_table("growth in memory", ("Bytes an element", *sizes), memory)
    scaled = (
        race_row(name, track.race(name, 10 * commands.STATEMENT_SIZE), None) for name in commands.SCALED
    )
    print_table("commands at ten times their limits", RACE_HEADER, scaled)
    if options.charts:
        charts.draw_growth(seconds, options.charts / "growth.svg")


def main() -> None:
    with TemporaryDirectory() as folder:
        track = commands.Track(Path(folder))
        sections: dict[str, Callable[[argparse.Namespace], None]] = {
            "commands": partial(report_commands, track),
            **{name: partial(report_structure, module) for name, module in STRUCTURES.items()},
            "sorted_treap": partial(report_structure, sorted_treap),
            "sums": partial(report_structure, sums),
            "clustering": partial(report_structure, clustering),
            "components": partial(report_structure, components),
            "linkage": partial(report_structure, linkage),
            "store": report_store,
            "removals": report_removals,
            "forest": partial(report_structure, forest),
            "reports": report_reports,
            "ids": partial(report_structure, ids),
            "cliffs": report_cliffs,
            "scale": report_scale,
            "threads": report_threads,
            "growth": partial(report_growth, track),
        }
        parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
        parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
        parser.add_argument("--sizes", nargs="+", type=int, default=[10**5, 10**6], metavar="N")
        parser.add_argument("--trace", type=Path, metavar="FILE", help="a real editing trace, as .json.gz")
        parser.add_argument("--charts", type=Path, metavar="DIR", help="where to draw the charts")
        options = parser.parse_args()
        for name in options.only:
            sections[name](options)


if __name__ == "__main__":
    main()
