"""Prints a valid input, which is the same for a seed on every platform, or writes a suite of them."""

from argparse import Namespace
from pathlib import Path

from herring.cli._options import Parser, check_shape, check_size
from herring.problems._entry import Refusal, write_output
from herring.problems._problem import STATEMENT_SIZE, Problem

USUAL_SIZE = 10
SUITE_SIZES = [USUAL_SIZE, 1000, STATEMENT_SIZE]


def run(arguments: list[str]) -> int:
    parser = Parser("gen", __doc__)
    parser.add_argument("--shape", metavar="NAME", help="the kind of input (default: random)")
    parser.add_argument(
        "--size", type=int, metavar="N", help=f"up to {STATEMENT_SIZE} (default: {USUAL_SIZE})"
    )
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="(default: 1)")
    parser.add_argument("--list", action="store_true", help="describe the shapes")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="write NAME.in and NAME.out for every shape at three sizes, or for the shape or size given",
    )
    problem, flags, options = parser.read(arguments)
    check_shape(problem, options.shape)
    if options.size is not None:
        check_size(problem, "--size", options.size)
    if options.list:
        width = max(map(len, problem.shapes)) + 2
        lines = [f"{name:{width}}{shape.description}\n" for name, shape in problem.shapes.items()]
        write_output("".join(lines).encode())
    elif options.out is not None:
        write_suite(problem, flags, options)
    else:
        shape = problem.shapes[options.shape or "random"]
        write_output(shape.generate(options.size or USUAL_SIZE, options.seed))
    return 0


def write_suite(problem: Problem, flags: dict[str, bool], options: Namespace) -> None:
    shapes = [options.shape] if options.shape else list(problem.shapes)
    sizes = [options.size] if options.size else SUITE_SIZES
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        for shape in shapes:
            for size in sizes:
                data = problem.shapes[shape].generate(size, options.seed)
                stem = options.out / f"{options.problem}-{shape}-{size}-{options.seed}"
                stem.with_suffix(".in").write_bytes(data)
                stem.with_suffix(".out").write_bytes(problem.solver.solve(data, **flags))
    except OSError as error:
        raise Refusal(f"cannot write to {options.out}: {error.strerror}") from None
    write_output(f"wrote {len(shapes) * len(sizes)} inputs and their answers\n".encode())
