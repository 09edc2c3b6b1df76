"""The statement, transcribed literally. It trusts its input, and shares no code with the solver."""


class Tree:
    def __init__(self, parents: list[int], simultaneous: bool) -> None:
        self.a = [0, *parents]
        self.simultaneous = simultaneous

    def apply(self, kind: int, first: int, second: int, x: int = 0) -> int | None:
        a = self.a
        if kind == 1:
            source = a.copy() if self.simultaneous else a
            for i in range(first, second + 1):
                a[i] = max(1, source[source[i]])
        elif kind == 2:
            for i in range(first, second + 1):
                a[i] = max(1, a[i] - x)
        else:
            u, v = first, second
            while u != v:
                u, v = (a[u], v) if u > v else (u, a[v])
            return u
        return None


def solve(data: bytes, *, simultaneous: bool = False) -> bytes:
    read = map(int, data.split()).__next__
    answers = []
    for _ in range(read()):
        n, q = read(), read()
        tree = Tree([read() for _ in range(n)], simultaneous)
        for _ in range(q):
            kind = read()
            answers.append(tree.apply(kind, read(), read(), read() if kind == 2 else 0))
    return b"".join(b"%d\n" % answer for answer in answers if answer is not None)
