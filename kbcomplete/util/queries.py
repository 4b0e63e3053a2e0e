"""Load the queries in cypher/ by name, such as `review/decide`."""

import functools
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The folder is inside the package in a wheel, and beside it in a checkout.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@functools.cache
def query_text(name: str) -> str:
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def cypher(name: str, relation: str | None = None) -> str:
    """Return the named query, pinned to Cypher 5, with `relation` in place of `:RELATION`.

    Later servers default to a later version, in which the queries are not tested.
    """
    query = f"CYPHER 5\n{query_text(name)}"
    if relation is None:
        return query
    # Dynamic types are unreliable in early 5.26, so the name is quoted into the query.
    quoted = relation.replace("\\", "\\u005C").replace("`", "``")
    return query.replace(":RELATION", f":`{quoted}`")
