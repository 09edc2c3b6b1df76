"""The statement, transcribed literally. It trusts its input, and shares no code with the solver."""


class Tree:
    def __init__(self, x: int) -> None:
        self.values = {1: x}
        self.children: dict[int, list[int]] = {1: []}

    def order(self) -> list[int]:
        order, stack = [], [1]
        while stack:
            order.append(stack.pop())
            stack.extend(reversed(self.children[order[-1]]))
        return order

    def apply(self, kind: int, first: int, second: int = 0) -> int | None:
        if kind == 1:
            node = len(self.values) + 1
            self.children[first].append(node)
            self.children[node], self.values[node] = [], second
        elif kind == 2:
            chosen = self.order()[first - 1 : second]
            self.values.update(zip(chosen, [self.values[node] for node in reversed(chosen)], strict=True))
        else:
            return self.values[first]
        return None


def solve(data: bytes) -> bytes:
    read = map(int, data.split()).__next__
    tree = Tree(read())
    answers = []
    for _ in range(read()):
        kind = read()
        answers.append(tree.apply(kind, read(), read() if kind != 3 else 0))
    return b"".join(b"%d\n" % answer for answer in answers if answer is not None)
