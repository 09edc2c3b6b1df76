from typing import Any

from herring._core.forest.queries import ForestQueries

def check_forest(forest: ForestQueries[Any]) -> bool: ...
