"""A Newick tree: distances, a sample of its leaves, and a moved clade. Needs treeswift."""

from collections import Counter

from treeswift import Node, read_tree_newick

from herring import Forest

# The lengths are made up.
NEWICK = "((herring:2,sprat:2)clupeids:5,((cod:1,haddock:1.5):4,(salmon:3,trout:2.5)salmonids:1):2);"


def from_newick(text: str) -> Forest[str | tuple[str, int]]:
    """A leaf's id is its name, and so is an inner node's, unless that is repeated or is a support value.

    The other nodes get a tuple, which no name can be mistaken for.
    """
    nodes = list(read_tree_newick(text).root.traverse_levelorder())
    uses = Counter(node.label for node in nodes)

    def is_named(node: Node) -> bool:
        return bool(node.label) and (node.is_leaf() or (uses[node.label] == 1 and node.label[0].isalpha()))

    ids = {node: node.label if is_named(node) else ("node", number) for number, node in enumerate(nodes)}
    lengths = [1 if node.edge_length is None else node.edge_length for node in nodes]
    return Forest(ids.values(), [ids.get(node.parent) for node in nodes], lengths=lengths)


def main() -> None:
    fish = from_newick(NEWICK)
    print("the tree, with numbers for unnamed nodes:", fish.render(), sep="\n")
    print(
        "from herring to sprat, cod and trout:",
        fish.distance_many(["herring"] * 3, ["sprat", "cod", "trout"]),
    )

    sample = fish.spanned(fish.leaves()[::2])
    print("every other leaf:", sample.render(), sep="\n")
    print(
        "herring to salmon:",
        sample.distance("herring", "salmon"),
        "as in the whole,",
        fish.distance("herring", "salmon"),
    )

    fish.move("salmonids", "clupeids")
    print("after the move:", fish.path("herring", "trout"), fish.distance("herring", "trout"))
    fish.reroot("cod")
    print(
        "rooted at cod, herring is",
        fish.depth("herring"),
        "branches down, at",
        fish.distance("cod", "herring"),
    )


if __name__ == "__main__":
    main()
