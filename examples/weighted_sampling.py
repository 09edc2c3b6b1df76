"""Draws by weights that change after every draw, in O(log n) each."""

import random
from collections import Counter
from operator import itemgetter

import numpy as np

from herring import FloatTreap, WeightedTreap

rng = random.Random(1)

# A raffle without replacement: each winner leaves the drum, and nobody wins without a ticket.
drum = WeightedTreap([("Ada", 5), ("Bo", 0), ("Cy", 1), ("Di", 12)], weight=itemgetter(1))
winners = []
while drum.sum():
    name, _ = drum.pop(drum.bisect_sum(rng.random() * drum.sum()))
    winners.append(name)
print("winners:", *winners)

# Flash cards: a right answer halves a card's weight, and a wrong one doubles it. Card 7 is hard.
weights = FloatTreap([1.0] * 1000)
for _ in range(5000):
    card = weights.bisect_sum(rng.random() * weights.sum())
    weights[card] = min(2 * weights[card], 4.0) if card == 7 else weights[card] / 2

# Many draws from the same weights go in one call.
draws = weights.bisect_sum_many(rng.random() * weights.sum() for _ in range(1000))
print("heaviest card:", weights.argmax(), "- most drawn:", Counter(draws).most_common(1)[0][0])

# A prioritised replay buffer: draw a batch, weigh it against its own bias, and store the errors left.
priorities, errors = FloatTreap(np.ones(10_000)), np.random.default_rng(1).exponential(size=10_000)
generator = np.random.default_rng(2)
for _ in range(200):
    batch = priorities.bisect_sum_many(generator.random(256) * priorities.sum())
    odds = priorities[batch] / priorities.sum()
    errors[batch] *= 1 - 0.5 * odds.min() / odds  # stands in for a step of training
    priorities[batch] = errors[batch] + 0.01
print(f"the mean error fell from 1 to {errors.mean():.1f}")
