"""Every example in the README, the docs and examples/."""

import doctest
import re
import shutil
from pathlib import Path

import pytest
from commands import SAMPLES, run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return "\n".join(
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    )


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)], ids=name_of)


@pages_with("pycon")
def test_python_examples(page):
    if "import pandas" in blocks(page, "pycon"):
        pytest.importorskip("pandas")
    examples = doctest.DocTestParser().get_doctest(blocks(page, "pycon"), {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


# The manual's commands that show a failure. All others must end with 0.
STATUSES = {
    "echo 5 1  1 1 0 | herring check ziftawi": 1,
    "echo 5 2  1 1 6  3 3 | herring-ziftawi": 2,
}


@pages_with("console")
def test_console_examples(page, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "tests" / "samples", copy_function=shutil.copyfile)
    for example in re.split(r"^\$ ", blocks(page, "console"), flags=re.MULTILINE)[1:]:
        line, expected = example.split("\n", 1)
        output, errors, statuses = "", "", []
        for name, *arguments in map(str.split, line.split(" | ")):
            if name == "echo":
                output = " ".join(arguments)
            else:
                status, output, errors = run(name, *arguments, data=output.encode(), cwd=tmp_path)
                statuses.append(status)
        got, expected = (output + errors).strip().splitlines(), expected.strip().splitlines()
        assert statuses == [0] * (len(statuses) - 1) + [STATUSES.get(line, 0)], line
        assert got == expected


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8") if anchor else "", re.MULTILINE)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
        ]


LAST_LINES = {
    "editor_buffer.py": r"redo    'red fish\none fish\nblue fish'  caret (2, 4), bookmark on line 2",
    "two_opt.py": "length after: 14",
    "weighted_sampling.py": "the mean error fell from 1 to 0.8",
}


@pytest.mark.parametrize(
    "path", [ROOT / "examples" / name for name in LAST_LINES], ids=lambda path: path.name
)
def test_example_programs(path):
    status, output, errors = run("python", path)
    assert (status, errors, output.splitlines()[-1]) == (0, "", LAST_LINES[path.name])
