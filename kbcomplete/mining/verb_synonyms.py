"""Says which verbs mean the same, and which are ways of doing another, by `verb_synonyms.txt`.

Vectors cannot: `chopped` is no nearer to `diced` than to `peeled`.
"""

import functools
from collections.abc import Iterator
from pathlib import Path


def usual_verb(verb: str) -> str:
    """Return the one verb that stands for all the synonyms of this one."""
    return _read()[0].get(verb, verb)


def vaguer_verbs(verb: str) -> Iterator[str]:
    """Yield `wash` and `clean` for `rinse`. The verbs are usual ones."""
    general_of = _read()[1]
    while verb in general_of:
        yield (verb := general_of[verb])


@functools.cache
def _read() -> tuple[dict[str, str], dict[str, str]]:
    usual: dict[str, str] = {}
    general_of: dict[str, str] = {}
    for line in Path(__file__).with_suffix(".txt").read_text().splitlines():
        if not line.startswith("#"):
            general, *ways = (group.split() for group in line.replace(":", ",").split(","))
            usual |= {verb: group[0] for group in (general, *ways) for verb in group}
            general_of |= {group[0]: general[0] for group in ways}
    return usual, general_of
