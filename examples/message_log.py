"""Who is linked in a log of messages: so far, and in the last seven days. Needs pandas and matplotlib."""

from argparse import ArgumentParser

import numpy as np
import pandas as pd
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from herring import Components

WEEK = pd.Timedelta(days=7)


def invent_log(people: int = 2000, messages: int = 9000) -> pd.DataFrame:
    """Three months, in no particular order, and busiest in the middle."""
    rng = np.random.default_rng(1)
    senders, receivers = rng.integers(people, size=(2, messages))
    days = pd.to_timedelta(rng.triangular(0, 45, 90, messages), unit="D").floor("s")
    return pd.DataFrame({"sender": senders, "receiver": receivers, "sent": pd.Timestamp("2026-01-01") + days})


def largest_each_week(log: pd.DataFrame) -> "pd.Series[int]":
    """Descending dates make the newest message the strongest, so `at` is where the window starts."""
    window, largest = Components[int](descending=True), {}
    for day, messages in log.groupby(log.sent.dt.ceil("D")):
        window.add_edges(messages.sender, messages.receiver, messages.sent)
        largest[day] = window.sizes(day - WEEK)[0]
        window.trim(day - WEEK, drop_keys=True)  # only to bound the memory
    return pd.Series(largest)


def main(picture: str) -> None:
    log = invent_log()
    network = Components(log.sender, log.receiver, log.sent)
    growth, weekly = pd.DataFrame(network.merges()), largest_each_week(log)

    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    so_far = growth.groupby("weight").largest.max().reindex(weekly.index, method="ffill")
    axes.plot(so_far, label="all messages so far")
    axes.plot(weekly, label="the last seven days")
    axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
    axes.set_ylabel("people in the largest component")
    axes.legend()
    figure.savefig(picture)

    print("wrote", picture)
    print("0 and 1 were first linked at", pd.Timestamp(network.joined_at(0, 1)))
    print("half of everyone was linked by", growth.weight[growth.largest >= len(network) / 2].min().date())
    print(f"the best-linked week ended on {weekly.idxmax().date()}, with {weekly.max()} people")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "picture", nargs="?", default="message_log.png", help="to write; by default %(default)s"
    )
    main(**vars(parser.parse_args()))
