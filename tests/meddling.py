"""Keys whose methods try to edit their structure in the middle of a call."""

import itertools
from contextlib import suppress


class Meddling(Exception):
    pass


def fail(structure):
    raise Meddling


def meddled_with(build, call, meddle):
    """Yields `build(Key)` after `call(structure, Key)`, with `meddle` run in each callback in turn.

    Half of all keys share a hash, and a key is an integer too.
    """

    class Key:
        def __init__(self, number):
            self.number = number

        def interfere(self, result):
            if next(callbacks) == turn:
                meddle(structure)
            return result

        def __hash__(self):
            return self.interfere(self.number % 2)

        def __eq__(self, other):
            return self.interfere(isinstance(other, Key) and self.number == other.number)

        def __index__(self):
            return self.interfere(self.number)

        def __del__(self):
            with suppress(Meddling, RuntimeError):
                self.interfere(None)

    for when in range(40):
        turn, callbacks = None, itertools.count()
        structure = build(Key)
        turn, callbacks = when, itertools.count()
        with suppress(Meddling, LookupError, RuntimeError, ValueError):
            call(structure, Key)
        turn, count = None, next(callbacks)
        assert count
        yield structure
        if count <= when:
            break
