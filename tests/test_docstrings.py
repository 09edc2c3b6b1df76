"""`help()` is enough: each public call says what it means and what it costs, and its examples are true."""

import doctest
import re

import pytest

import herring

CLASSES = {name: getattr(herring, name) for name in herring.__all__}
each_class = pytest.mark.parametrize("name", CLASSES)


def public_members(name):
    """Inherited ones too, since most are the compiled class's."""
    return {each: getattr(CLASSES[name], each) for each in dir(CLASSES[name]) if not each.startswith("_")}


def docstring(member):
    return (member.__doc__ or "").strip()


@each_class
def test_everything_public_has_a_docstring(name):
    members = {name: CLASSES[name], **public_members(name)}
    lacking = [each for each, member in members.items() if not docstring(member)]
    assert not lacking, ", ".join(lacking)


@each_class
def test_every_method_states_its_cost(name):
    methods = {each: member for each, member in public_members(name).items() if callable(member)}
    lacking = [each for each, method in methods.items() if not re.search(r"\bO\([^)]+\)", docstring(method))]
    assert not lacking, ", ".join(lacking)


@each_class
def test_examples(name):
    """`doctest.testmod` would pass over the methods that a class inherits."""
    runner = doctest.DocTestRunner()
    members = {
        name: CLASSES[name],
        **{each: getattr(CLASSES[name], each, None) for each in dir(CLASSES[name])},
    }
    for each, member in members.items():
        runner.run(doctest.DocTestParser().get_doctest(docstring(member), CLASSES, each, name, 0))
    assert not runner.failures
    assert runner.tries or name in ("Cursor", "Handle")
