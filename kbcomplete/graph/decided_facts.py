"""Keep the facts in step with the decisions: add the accepted ones, and hide the removed ones."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import neo4j

from kbcomplete.graph.connection import Graph
from kbcomplete.relations import RELATIONS
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches

_SYMMETRIC = [relation.name for relation in RELATIONS if relation.symmetric]


def mined_license(work: neo4j.ManagedTransaction) -> str:
    """Return the licence of what is accepted in this graph, which is empty without ConceptNet."""
    return "cc:by-sa/4.0" if work.run(cypher("schema/credits_conceptnet")).value()[0] else ""


def settle_facts(work: neo4j.ManagedTransaction, keys: Sequence[str]) -> None:
    """Add, delete or bring back these candidates' facts, as their recorded statuses require."""
    given = {"keys": keys, "symmetric": _SYMMETRIC}
    lacking = defaultdict(list)
    for key, relation, audit, lacks_fact, is_restored in list(
        work.run(cypher("review/drop_facts"), given=given)
    ):
        if is_restored:
            _restore(work, key, relation)
        elif lacks_fact:
            lacking[relation].append({"key": key, "audit": audit})
    license = mined_license(work) if lacking else ""
    for relation, facts in lacking.items():
        work.run(cypher("review/make_facts", relation), given={"facts": facts, "license": license})
    work.run(cypher("review/settle_ends"), given={"keys": keys})


def settle_all_facts(graph: Graph, *, accepted: bool) -> None:
    """Settle the removed facts after a load, or also the `accepted` ones after an unload."""

    def settle(keys: Sequence[str], work: neo4j.ManagedTransaction) -> None:
        work.run(cypher("schema/lock_schema")).consume()
        settle_facts(work, keys)

    (binding,) = graph.read(cypher("review/binding_keys"), accepted=accepted)
    for keys in batches(binding["keys"], 5000):
        graph.transact(partial(settle, keys))


def _restore(work: neo4j.ManagedTransaction, key: str, relation: str) -> None:
    """Load a removed fact again, once for each load that has had it."""
    for (fact,) in list(work.run(cypher("review/take_removed_facts"), key=key)):
        ends = {"heads": [fact["head"]], "tails": [fact["tail"]]}
        details = {name: value for name, value in fact.items() if name != "at"}
        work.run(cypher("load/load_facts", relation), ends, details=[details], detail_indices=[0])
