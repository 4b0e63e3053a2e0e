"""A correction rejects a candidate and accepts another fact in its place, or does neither."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import neo4j

from kbcomplete.facts import Triple
from kbcomplete.graph.decisions import Standing, Verdict
from kbcomplete.util.queries import cypher


class _Sibling(NamedTuple):
    """A candidate between the same two concepts as the one that is being corrected."""

    standing: Standing
    #: If its last decision was part of a correction, the key of the candidate that was wrong.
    correction: str | None


def expand_corrections(
    work: neo4j.ManagedTransaction, verdicts: Sequence[Verdict], reviewer: str, *, overrule: bool
) -> tuple[list[Verdict], dict[str, Standing]]:
    """Replace each verdict that has `instead` by plain verdicts, and add the candidates they need.

    Also returns, by the wrong candidate's key, the decisions that stand in a correction's way.
    Such a correction gives no verdict at all.
    """
    plain = [verdict for verdict in verdicts if "instead" not in verdict]
    corrections = [verdict for verdict in verdicts if "instead" in verdict]
    if not corrections:
        return plain, {}
    work.run(cypher("schema/take_turn")).consume()
    siblings: defaultdict[str, dict[str, _Sibling]] = defaultdict(dict)
    keys = [verdict["key"] for verdict in corrections]
    for of, correction, *standing in work.run(cypher("review/sibling_candidates"), keys=keys):
        siblings[of][standing[0]] = _Sibling(Standing(*standing), correction)

    obstacles, added = {}, []
    for verdict in corrections:
        key, right = verdict["key"], Triple(*verdict["instead"])
        if key not in siblings:  # it was withdrawn
            continue
        if not overrule and (obstacle := _obstacle(verdict, right.key, siblings[key], reviewer)):
            obstacles[key] = obstacle
            continue
        plain += _parts(verdict, right.key, siblings[key])
        is_reversed = right.head != siblings[key][key].standing.head
        added.append(
            {"corrects": key, "key": right.key, "relation": right.relation, "reversed": is_reversed}
        )
    work.run(cypher("review/add_corrections"), corrections=added)
    return _once_each(plain), obstacles


def _obstacle(
    verdict: Verdict, right: str, siblings: Mapping[str, _Sibling], reviewer: str
) -> Standing | None:
    """Find an earlier decision that the correction may not change. One's own correction it may."""
    key = verdict["key"]
    wrong = siblings[key]
    if wrong.standing.status not in (verdict.get("was", "pending"), "rejected"):
        return wrong.standing
    for earlier in _earlier_corrections(key, right, siblings):
        if earlier.reviewer != reviewer:
            return earlier
    if right in siblings and siblings[right].standing.status == "rejected":
        is_a_change_of_mind = siblings[right].correction == key or wrong.correction == right
        if not (is_a_change_of_mind and siblings[right].standing.reviewer == reviewer):
            return siblings[right].standing
    return None


def _earlier_corrections(key: str, right: str, siblings: Mapping[str, _Sibling]) -> list[Standing]:
    """List the other facts that stand accepted in place of the candidate `key`."""
    return [
        standing
        for standing, correction in siblings.values()
        if correction == key and standing.status == "accepted" and standing.key not in (key, right)
    ]


def _parts(verdict: Verdict, right: str, siblings: Mapping[str, _Sibling]) -> list[Verdict]:
    """Reject the wrong candidate and its earlier corrections, and accept the right one."""
    key = verdict["key"]
    replaced = [one.key for one in _earlier_corrections(key, right, siblings)]
    wanted = dict.fromkeys([key, *replaced], "rejected") | {right: "accepted"}
    now = {one: siblings[one].standing.status if one in siblings else "pending" for one in wanted}
    return [
        Verdict(
            key=one,
            status=status,
            was=now[one],
            note=verdict.get("note"),
            correction=key,
            # The wrong candidate's last decision must be this one, so that undoing its key works.
            again=one == key and now != wanted,
        )
        for one, status in wanted.items()
    ]


def _once_each(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Keep one verdict a key: two rows of a sheet can lead to the same fact."""
    kept: dict[str, Verdict] = {}
    for verdict in verdicts:
        first = kept.setdefault(verdict["key"], verdict)
        if first["status"] == verdict["status"]:
            kept[verdict["key"]] = (
                verdict | first | Verdict(note=first.get("note") or verdict.get("note"))
            )
    return list(kept.values())
