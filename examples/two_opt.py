"""Shortens a round trip by 2-opt moves: each reverses a stretch of the tour in O(log n)."""

import math
import random

from herring import IntTreap

rng = random.Random(1)
points = [(rng.random(), rng.random()) for _ in range(300)]
tour = IntTreap(range(len(points)))
handles = [tour.handle(city) for city in tour]


def distance(first: int, second: int) -> float:
    return math.dist(points[first], points[second])


def length() -> float:
    return sum(distance(tour[index - 1], tour[index]) for index in range(len(tour)))


def try_to_link(city: int, other: int) -> bool:
    """Makes two cities neighbours, if that shortens the tour."""
    start, stop = sorted((tour.position(handles[city]), tour.position(handles[other])))
    a, b, c, d = tour[start - 1], tour[start], tour[stop - 1], tour[stop]
    if distance(a, c) + distance(b, d) >= distance(a, b) + distance(c, d) - 1e-12:
        return False
    tour.reverse(start, stop)
    return True


cities = range(len(points))
nearest = [sorted(cities, key=lambda other: distance(city, other))[1:12] for city in cities]
print(f"length before: {length():.0f}")
while sum(try_to_link(city, other) for city in cities for other in nearest[city]):
    pass
print(f"length after: {length():.0f}")
