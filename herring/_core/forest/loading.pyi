from typing import Any

from herring._core.forest.queries import ForestQueries

def load_columns(
    forest: ForestQueries[Any], ids: object, parents: object, lengths: object, values: object, roots: object
) -> None: ...
def load_payload(forest: ForestQueries[Any], payload: object) -> None: ...
