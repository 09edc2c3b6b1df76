"""Replaying an editor's keystrokes, with cursors that must be tracked."""

import gzip
import json
from pathlib import Path
from random import Random

from ropey_py import Rope

from benchmarks.measure import Comparison, Entrant
from herring import Handle, ImplicitTreap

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


def comparison(path: Path | None) -> Comparison:
    start, patches = read_trace(path) if path else invent_trace()
    stretches = plan_handles(start, patches)
    return Comparison(
        f"replay of {path.name if path else 'a generated trace'} with 1,000 handles",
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
