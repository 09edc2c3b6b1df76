"""The statement, transcribed literally. It trusts its input, and shares no code with the solver."""


class Graph:
    def __init__(self, values: list[int]) -> None:
        self.values = values
        # Both are indexed by query number. Vertices with equal labels are in one component.
        self.labels_after = [list(range(len(values)))]
        self.keys = [1]

    def decode(self, kind: int, first: int, second: int, x: int) -> tuple[int, int]:
        """The next query's u, and its v or t."""
        n, i, k = len(self.values), len(self.keys), self.keys[x]
        return first * k % n + 1, second * k % (n if kind == 1 else i) + 1

    def component(self, u: int, t: int) -> list[int]:
        labels = self.labels_after[t]
        return [v for v, label in enumerate(labels, 1) if label == labels[u - 1]]

    def apply(self, kind: int, first: int, second: int, x: int) -> int | None:
        u, other = self.decode(kind, first, second, x)
        labels = self.labels_after[-1]
        if kind == 1:
            kept, absorbed = labels[u - 1], labels[other - 1]
            self.labels_after.append([kept if label == absorbed else label for label in labels])
            self.keys.append(1)
            return None
        self.labels_after.append(labels)
        present = {self.values[v - 1] for v in self.component(u, other)}
        self.keys.append(sum(value - 1 not in present for value in present))
        return self.keys[-1]


def solve(data: bytes) -> bytes:
    read = map(int, data.split()).__next__
    n, q = read(), read()
    graph = Graph([read() for _ in range(n)])
    answers = [graph.apply(read(), read(), read(), read()) for _ in range(q)]
    return b"".join(b"%d\n" % answer for answer in answers if answer is not None)
