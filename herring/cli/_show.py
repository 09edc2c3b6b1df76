"""Traces an input: each query in words, the state after it or the part that it touched, and its answer."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from textwrap import fill

from herring._dot import quoted
from herring.cli._loading import is_readable, load_cases
from herring.cli._options import Parser
from herring.problems._entry import write_output
from herring.problems._generating import render
from herring.problems._problem import MOST_LISTED, Case, Problem, Scene

LINE_WIDTH = 100

Step = tuple[str, Scene, int | None]  # a title, the state and the answer


def run(arguments: list[str]) -> int:
    parser = Parser("show", __doc__)
    parser.add_file()
    parser.add_argument(
        "--dot", action="store_true", help="print Graphviz source, with a panel for each step"
    )
    problem, flags, options = parser.read(arguments)
    cases = load_cases(problem, options.file, problem.solver.solve, to_trace=True)
    traced = steps(problem, cases, flags)
    if not is_readable(render(problem.rows(cases))):
        traced = ((title, close_up(scene), answer) for title, scene, answer in traced)
    write_output("".join(f"{line}\n" for line in (as_dot if options.dot else as_text)(traced)).encode())
    return 0


def query_name(cases: list[Case], case: int, query: int) -> str:
    """Both count from 1, and query 0 is the start."""
    return (f"case {case}, " if len(cases) > 1 else "") + (f"query {query}" if query else "start")


def steps(problem: Problem, cases: list[Case], flags: dict[str, bool]) -> Iterator[Step]:
    for number, case in enumerate(cases, 1):
        for query, (scene, answer) in enumerate(problem.trace(case, **flags)):
            words = f": {problem.words(case.queries[query - 1])}" if query else ""
            yield query_name(cases, number, query) + words, scene, answer


def close_up(scene: Scene) -> Scene:
    """A few of the touched nodes, each with a count of its edges that are left out.

    A start is given whole in words, and not drawn.
    """
    touched = sorted(scene.touched)
    if len(touched) > MOST_LISTED:
        del touched[MOST_LISTED // 2 : -(MOST_LISTED // 2)]
    edges = [edge for edge in scene.edges if edge[1] in touched]
    edges += [edge for edge in scene.edges if edge[0] in touched and edge[1] not in touched]
    del edges[2 * MOST_LISTED :]
    left_out = Counter(chain(*scene.edges)) - Counter(chain(*edges))
    labels = {
        node: scene.labels[node] + (f" (+{left_out[node]})" if left_out[node] else "")
        for node in sorted(set(touched).union(*edges))
    }
    text = scene.excerpt or fill(scene.text, LINE_WIDTH, subsequent_indent=" " * 8)
    return Scene(text, scene.excerpt, labels, edges, scene.touched)


def as_text(traced: Iterator[Step]) -> Iterator[str]:
    for title, scene, answer in traced:
        yield from (title, f"    {scene.text}")
        if answer is not None:
            yield f"    answer: {answer}"


def as_dot(traced: Iterator[Step]) -> Iterator[str]:
    yield from (
        "graph {",
        '  pack=12; packmode="array_ut4"; fontname="Helvetica"; fontsize=11; ordering=out;',
    )
    yield '  node [fontname="Helvetica", fontsize=11, style=filled, fillcolor=white, height=0.3, width=0.3];'
    for step, (title, scene, answer) in enumerate(traced):
        if not scene.labels:
            continue
        caption = fill(title, 28) + ("" if answer is None else f"\nanswer: {answer}")
        yield f"  subgraph cluster_{step} {{"
        yield f"    label={quoted(caption)}; color=gray;"
        for node, label in scene.labels.items():
            colour = ", fillcolor=lightsalmon" if node in scene.touched else ""
            yield f"    s{step}_{node} [label={quoted(label)}, sortv={step}{colour}];"
        yield from (f"    s{step}_{first} -- s{step}_{second};" for first, second in scene.edges)
        yield "  }"
    yield "}"
