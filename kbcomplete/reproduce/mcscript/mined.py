"""Add the facts mined from the training stories to the graph's, as if all were accepted."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from kbcomplete.facts import INFERRED, concept_uri
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import relations_of
from kbcomplete.graph.temporary import temporary_graph
from kbcomplete.mining.mine import mine
from kbcomplete.qa.knowledge import Knowledge
from kbcomplete.qa.questions import Question, by_story
from kbcomplete.settings import NO_JUDGE
from kbcomplete.util.files import write_jsonl
from kbcomplete.util.progress import log

#: This is a low score of the graph model, so that there are enough facts to make a difference.
_MIN_CONFIDENCE = 0.1
_MOST_MINED = 5000


def knowledge_with_mined(
    graph: Graph,
    known: Knowledge,
    train: Sequence[Question],
    asked: Sequence[Question],
    device: str,
) -> Knowledge:
    """Return the knowledge about `asked` after adding the candidates mined from `train`'s stories.

    `graph` stays as it is: the known and the mined facts are loaded into a temporary server.
    """
    with tempfile.TemporaryDirectory() as folder:
        stories = Path(folder, "stories.jsonl")
        write_jsonl(stories, ({"sentences": train[one[0]].sentences} for one in by_story(train)))
        mined = mine(
            graph,
            stories,
            top=_MOST_MINED,
            min_confidence=_MIN_CONFIDENCE,
            basis=INFERRED,
            dry_run=True,
            judge=NO_JUDGE,
            device=device,
        )
    counts = (f"{len(mined.candidates):,}", f"{len(known.facts):,}")
    log.info("%s mined facts join the %s among the data's concepts.", *counts)
    facts = known.facts + [candidate.triple for candidate in mined.candidates]
    uris = ((concept_uri(h), r, concept_uri(t)) for h, r, t in facts)
    with temporary_graph(uris, relations_of(graph)) as enlarged:
        return Knowledge(enlarged, asked)
