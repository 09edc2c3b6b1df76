"""Replaying an editor's keystrokes, with handles, cursors or line numbers to keep up."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from ropey_py import Rope

from benchmarks.measure import Comparison, Entrant
from herring import Cursor, Handle, ImplicitTreap, WeightedTreap

Patch = tuple[int, int, str]  # a position, how many characters are deleted there, and the text inserted
Stretch = tuple[list[Patch], list[int]]  # patches, and where new handles are taken after them
HANDLES, PATCHES_PER_STRETCH = 1000, 100


def read_trace(path: Path) -> tuple[str, list[Patch]]:
    """Gzipped JSON with `startContent` and `txns[].patches`."""
    trace = json.loads(gzip.decompress(path.read_bytes()))
    return trace["startContent"], [tuple(patch[:3]) for edit in trace["txns"] for patch in edit["patches"]]


def invent_trace() -> tuple[str, list[Patch]]:
    """Mostly typing and backspacing at a cursor that sometimes jumps, with a few cuts and pastes."""
    rng, patches, length, cursor = Random(1), [], 0, 0
    for _ in range(20_000):
        if rng.random() < 0.1:
            cursor = rng.randint(0, length)
        action, block = rng.random(), int(2 ** rng.uniform(1, 9))
        deleted = min(cursor, 0 if action < 0.84 else 1 if action < 0.98 else block)
        inserted = "".join(
            rng.choices("abcdefgh \n", k=1 if action < 0.82 else block if action < 0.84 else 0)
        )
        patches.append((cursor - deleted, deleted, inserted))
        cursor, length = cursor - deleted + len(inserted), length - deleted + len(inserted)
    return "", patches


def replay(text: ImplicitTreap[str], stretches: list[Stretch]) -> None:
    for patches, marks in stretches:
        for position, deleted, inserted in patches:
            text[position : position + deleted] = inserted
        for position in marks:
            text.handle(position)


def replay_on_rope(rope: Rope, stretches: list[Stretch]) -> None:
    for patches, _ in stretches:
        for position, deleted, inserted in patches:
            if deleted:
                rope.remove(position, position + deleted)
            if inserted:
                rope.insert(position, inserted)


def plan_handles(start: str, patches: list[Patch]) -> list[Stretch]:
    """Deleting text kills its handles, so a rehearsal works out where to take new ones."""
    rng, text, stretches = Random(2), ImplicitTreap(start), []
    handles: set[Handle] = set()
    for first in range(0, len(patches), PATCHES_PER_STRETCH):
        stretch: Stretch = patches[first : first + PATCHES_PER_STRETCH], []
        replay(text, [stretch])
        handles = {handle for handle in handles if handle.alive}
        while len(handles) < min(HANDLES, len(text)):
            if (handle := text.handle(position := rng.randrange(len(text)))) not in handles:
                handles.add(handle)
                stretch[1].append(position)
        stretches.append(stretch)
    return stretches


def with_handles(work: str, start: str, patches: list[Patch]) -> Comparison:
    stretches = plan_handles(start, patches)
    return Comparison(
        f"{work} with 1,000 handles",
        Entrant(
            "herring",
            lambda: ImplicitTreap(start),
            lambda text, _: replay(text, stretches),
            len(patches),
            lambda text, _: "".join(text),
        ),
        Entrant(
            "ropey-py with none",
            lambda: Rope(start),
            lambda rope, _: replay_on_rope(rope, stretches),
            len(patches),
            lambda rope, _: rope.as_str(),
        ),
        1,
    )


def with_lines(work: str, start: str, patches: list[Patch]) -> Comparison:
    """After each patch, looks up its line and where that begins."""

    def on_treap(text: WeightedTreap[str], _: int) -> list[tuple[int, int]]:
        lines = []
        for position, deleted, inserted in patches:
            text[position : position + deleted] = inserted
            line = text.sum(0, position)
            lines.append((line, text.bisect_sum(line - 1) + 1 if line else 0))
        return lines

    def on_rope(rope: Rope, _: int) -> list[tuple[int, int]]:
        lines = []
        for position, deleted, inserted in patches:
            if deleted:
                rope.remove(position, position + deleted)
            if inserted:
                rope.insert(position, inserted)
            line = rope.char_to_line(position)
            lines.append((line, rope.line_to_char(line)))
        return lines

    prepare = partial(WeightedTreap, start, weight=lambda letter: letter == "\n")
    ours = Entrant("herring", prepare, on_treap, len(patches), lambda text, lines: ("".join(text), lines))
    rival = Entrant(
        "ropey-py", partial(Rope, start), on_rope, len(patches), lambda rope, lines: (rope.as_str(), lines)
    )
    return Comparison(f"{work} with line lookups", ours, rival, 1 / 1.3)


def patched(text: str, patches: list[Patch]) -> str:
    for position, deleted, inserted in patches:
        text = text[:position] + inserted + text[position + deleted :]
    return text


def followed(indices: list[int], patches: list[Patch]) -> list[int]:
    """Where cursors end, if every second one has right gravity."""
    places, is_right = np.array(indices), np.arange(len(indices)) % 2 == 1
    for start, deleted, inserted in patches:
        shifted = places >= start + deleted if deleted else places + is_right > start
        inside = (places > start) & ~shifted
        places[inside] = start + len(inserted) * is_right[inside]
        places += shifted * (len(inserted) - deleted)
    return places.tolist()


def with_cursors(work: str, start: str, patches: list[Patch], count: int, target: float) -> Comparison:
    """The trace's second half, so that there is a text to scatter the cursors over."""
    start, patches = patched(start, patches[: len(patches) // 2]), patches[len(patches) // 2 :]
    scattered = Random(3).choices(range(len(start) + 1), k=count)

    def prepare(indices: list[int]) -> tuple[ImplicitTreap[str], list[Cursor]]:
        text = ImplicitTreap(start)
        return text, [
            text.cursor(index, gravity="right" if number % 2 else "left")
            for number, index in enumerate(indices)
        ]

    ours = Entrant(
        "herring",
        partial(prepare, scattered),
        lambda state, _: replay(state[0], [(patches, [])]),
        len(patches),
        lambda state, _: ("".join(state[0]), [cursor.index for cursor in state[1]]),
    )
    return Comparison(
        f"{work} with {count:,} cursors",
        ours,
        replace(ours, name="herring with none", prepare=partial(prepare, [])),
        target,
        lambda: (patched(start, patches), followed(scattered, patches)),
    )


def comparisons(path: Path | None) -> Iterator[Comparison]:
    trace = (
        f"replay of {path.name if path else 'a generated trace'}",
        *(read_trace(path) if path else invent_trace()),
    )
    yield with_handles(*trace)
    yield with_lines(*trace)
    yield with_cursors(*trace, 1000, 1 / 2)
    yield with_cursors(*trace, 100_000, 1 / 3)
