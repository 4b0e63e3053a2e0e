"""Turn corrections into plain verdicts.

A correction rejects a wrong candidate and accepts another fact instead. It does both or neither.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import neo4j

from kbcomplete.facts import Triple, concept_uri
from kbcomplete.graph.decisions import Standing, Verdict
from kbcomplete.util.queries import cypher


class _Sibling(NamedTuple):
    """A candidate that a correction may touch: the wrong one, or one that replaces it."""

    standing: Standing
    #: If its last decision was part of a correction, the key of the candidate that was wrong.
    correction: str | None


def expand_corrections(
    work: neo4j.ManagedTransaction, verdicts: Sequence[Verdict], reviewer: str, *, overrule: bool
) -> tuple[list[Verdict], dict[str, Standing]]:
    """Replace each verdict that has `instead` by plain verdicts, and add the candidates they need.

    Return the plain verdicts and, by the wrong candidate's key, the earlier decisions that block a
    correction. A blocked correction gives no verdict at all. With `overrule`, none is blocked.
    """
    plain = [verdict for verdict in verdicts if "instead" not in verdict]
    corrections = [verdict for verdict in verdicts if "instead" in verdict]
    if not corrections:
        return plain, {}
    work.run(cypher("schema/lock_schema")).consume()
    siblings: defaultdict[str, dict[str, _Sibling]] = defaultdict(dict)
    asked = [{"corrects": one["key"], "key": Triple(*one["instead"]).key} for one in corrections]
    for corrected, correction, *standing in work.run(
        cypher("review/sibling_candidates"), corrections=asked
    ):
        siblings[corrected][standing[0]] = _Sibling(Standing(*standing), correction)

    blocked, added, ends = {}, [], set[str]()
    for verdict in corrections:
        key, right = verdict["key"], Triple(*verdict["instead"])
        if key not in siblings:  # The candidate was withdrawn.
            continue
        if not overrule and (
            blocker := _blocking_decision(verdict, right.key, siblings[key], reviewer)
        ):
            blocked[key] = blocker
            continue
        plain += _plain_verdicts(verdict, right.key, siblings[key])
        head, _, tail = right.uris
        added.append(
            {
                "corrects": key,
                "key": right.key,
                "relation": right.relation,
                "head": head,
                "tail": tail,
            }
        )
        ends.update(right[::2])
    names = sorted(ends)
    work.run(cypher("concepts/propose_concepts"), uris=list(map(concept_uri, names)), names=names)
    work.run(cypher("review/add_corrections"), corrections=added)
    return _one_per_key(plain), blocked


def _blocking_decision(
    verdict: Verdict, right_key: str, siblings: Mapping[str, _Sibling], reviewer: str
) -> Standing | None:
    """Return an earlier decision that the correction would change but may not, if there is one.

    Reviewers may change their own earlier corrections.
    """
    key = verdict["key"]
    wrong = siblings[key]
    if wrong.standing.status not in (verdict.get("was", "pending"), "rejected"):
        return wrong.standing
    for earlier in _earlier_corrections(key, right_key, siblings):
        if earlier.reviewer != reviewer:
            return earlier
    if right_key in siblings and siblings[right_key].standing.status == "rejected":
        is_a_change_of_mind = siblings[right_key].correction == key or wrong.correction == right_key
        if not (is_a_change_of_mind and siblings[right_key].standing.reviewer == reviewer):
            return siblings[right_key].standing
    return None


def _earlier_corrections(
    key: str, right_key: str, siblings: Mapping[str, _Sibling]
) -> list[Standing]:
    """List the facts other than `right_key` that are accepted as corrections of `key`."""
    return [
        standing
        for standing, correction in siblings.values()
        if correction == key
        and standing.status == "accepted"
        and standing.key not in (key, right_key)
    ]


def _plain_verdicts(
    verdict: Verdict, right_key: str, siblings: Mapping[str, _Sibling]
) -> list[Verdict]:
    """Reject the wrong candidate and its earlier corrections, and accept `right_key`."""
    key = verdict["key"]
    replaced = [one.key for one in _earlier_corrections(key, right_key, siblings)]
    wanted = dict.fromkeys([key, *replaced], "rejected") | {right_key: "accepted"}
    current = {
        one: siblings[one].standing.status if one in siblings else "pending" for one in wanted
    }
    return [
        Verdict(
            key=one,
            status=status,
            was=current[one],
            note=verdict.get("note"),
            correction=key,
            # The wrong candidate's last decision must be this one, so that undoing its key works.
            again=one == key and current != wanted,
        )
        for one, status in wanted.items()
    ]


def _one_per_key(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Keep the first verdict for each key, since two rows of a sheet can lead to the same fact.

    A later verdict with the same status fills in what the first lacks, such as a note.
    """
    kept: dict[str, Verdict] = {}
    for verdict in verdicts:
        first = kept.setdefault(verdict["key"], verdict)
        if first["status"] == verdict["status"]:
            kept[verdict["key"]] = (
                verdict | first | Verdict(note=first.get("note") or verdict.get("note"))
            )
    return list(kept.values())
