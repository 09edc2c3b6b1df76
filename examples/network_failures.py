"""Links fail and return: who is cut off, and what bandwidth is left between two sites. Needs only NumPy.

python examples/network_failures.py
"""

from collections.abc import Iterator

import numpy as np

from herring import Components

Link = tuple[str, str, int]
HEAD_OFFICE, DATA_CENTRE = "site 30-30", "site 36-38"


def invent_links(width: int = 60) -> list[Link]:
    """Sites on a grid. Two in three neighbours have a link, of 1 to 100 Gbit/s."""
    rng = np.random.default_rng(3)
    return [
        (f"site {x}-{y}", f"site {x + east}-{y + north}", int(rng.integers(1, 101)))
        for x in range(width)
        for y in range(width)
        for east, north in [(1, 0), (0, 1)]
        if max(x + east, y + north) < width and rng.random() < 2 / 3
    ]


def invent_events(links: list[Link], failures: int = 3000) -> Iterator[tuple[bool, Link]]:
    """Whether a link is now up, and the link. Each is repaired twenty failures later."""
    order = [links[index] for index in np.random.default_rng(2).permutation(len(links))[:failures]]
    for index, link in enumerate(order):
        yield False, link
        if index >= 20:
            yield True, order[index - 20]


def fail(network: Components[str], u: str, v: str) -> list[str]:
    """Takes the link down, and returns the sites that this cuts off from the head office."""
    was_reachable = network.connected(u, HEAD_OFFICE)
    network.remove_edge(u, v)
    if not was_reachable or network.connected(u, v):
        return []
    return network.members(v if network.connected(u, HEAD_OFFICE) else u)


def main() -> None:
    links = invent_links()
    # Descending, so that `joined_at` is the narrowest link of the widest route.
    network = Components[str](*zip(*links, strict=True), descending=True)
    bandwidth, outages = network.joined_at(HEAD_OFFICE, DATA_CENTRE), 0
    for is_up, (u, v, capacity) in invent_events(links):
        if is_up:
            network.add_edge(u, v, capacity)
        elif lost := fail(network, u, v):
            outages += 1
            if len(lost) >= 10:
                print(f"{u} to {v} fails, and cuts off {len(lost)} sites, such as {lost[0]}")
        if (left := network.joined_at(HEAD_OFFICE, DATA_CENTRE)) != bandwidth:
            bandwidth = left
            print(f"{u} to {v} is {'up' if is_up else 'down'}: {left or 0} Gbit/s to the data centre")
    print(f"{outages} failures cut someone off")


if __name__ == "__main__":
    main()
