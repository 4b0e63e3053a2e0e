"""Find the patterns of words that state a user's own relations, by parsing their wordings."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kbcomplete.corpus.documents import Document
from kbcomplete.reading.learned_wordings import LEARNED
from kbcomplete.reading.lexicon import Lexicon
from kbcomplete.reading.shard_reading import Link, Occurrence, read_shard
from kbcomplete.relations import RelationSet

#: Two words that a parser can take only for nouns.
_HEAD, _TAIL = "kettle", "cupboard"


class OwnWording(NamedTuple):
    relation: str
    #: Whether the pattern has the tail before the head.
    is_reversed: bool


def own_wordings(relations: RelationSet, lexicon: Lexicon) -> dict[str, list[OwnWording]]:
    """Return the relations that each pattern states: `store obj in` for `is stored in`."""
    found: dict[str, list[OwnWording]] = {}
    for relation in relations.own:
        example = Document("", [f"The {_HEAD} {relation.wording} the {_TAIL}."], 0)
        findings = read_shard([example], lexicon)
        for head, pattern, tail in [*findings.unexplained, *findings.explained]:
            if {head.name, tail.name} == {_HEAD, _TAIL}:
                found.setdefault(pattern, []).append(OwnWording(relation.name, head.name == _TAIL))
    return found


def in_own_wordings(
    links: Mapping[Link, list[Occurrence]], wordings: Mapping[str, list[OwnWording]]
) -> Iterator[tuple[Link, list[Occurrence]]]:
    """Yield what the corpus states in the wordings of the user's own relations."""
    for link, places in links.items():
        for relation, is_reversed in wordings.get(link.relation, ()):
            head, tail = (link.tail, link.head) if is_reversed else (link.head, link.tail)
            yield Link(head, relation, tail), [one._replace(wording=LEARNED) for one in places]
