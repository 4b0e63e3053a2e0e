"""Accepting, rejecting, correcting and undoing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Unpack

import neo4j

from kbcomplete.errors import ConflictError, InputError
from kbcomplete.facts import Triple, relation_names
from kbcomplete.graph.candidates import Filters, candidates_by_key, list_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import Answer, Batch, Standing, Verdict, in_parts
from kbcomplete.graph.schema import require_loaded
from kbcomplete.identity import reviewer_name
from kbcomplete.queries import cypher

Keys = str | Iterable[str]
_MOST_NAMED = 10


@dataclass(frozen=True)
class Outcome:
    changed: list[Standing]
    #: Those that had the status already.
    unchanged: list[Standing]


def accept(
    graph: Graph,
    keys: Keys | None = None,
    *,
    note: str | None = None,
    reviewer: str | None = None,
    overrule: bool = False,
    **filters: Unpack[Filters],
) -> Outcome:
    """Make facts of the candidates with these keys, or of the pending ones that match filters.

    A rejected one raises `ConflictError`, unless you `overrule` that decision.
    """
    return record(graph, _verdicts(graph, "accepted", keys, note, overrule, filters), reviewer)


def reject(
    graph: Graph,
    keys: Keys | None = None,
    *,
    note: str | None = None,
    reviewer: str | None = None,
    overrule: bool = False,
    **filters: Unpack[Filters],
) -> Outcome:
    """Like `accept`. A rejected fact is never proposed again."""
    return record(graph, _verdicts(graph, "rejected", keys, note, overrule, filters), reviewer)


def correct(
    graph: Graph,
    key: str,
    *,
    relation: str | None = None,
    reverse: bool = False,
    note: str | None = None,
    reviewer: str | None = None,
) -> Outcome:
    """Reject a candidate, and accept it with another relation, or with its ends swapped."""
    named = relation_names(relation or ())
    ((key, (wrong, _)),) = _existing(graph, key).items()
    head, tail = (wrong.tail, wrong.head) if reverse else (wrong.head, wrong.tail)
    right = Triple(head, named[0] if named else wrong.relation, tail)
    if right.key == key:
        raise InputError(f"{' '.join(right)} is the fact that {key} states already. Accept it.")
    verdict = Verdict(key=key, status="rejected", note=note)
    return record(graph, [verdict], reviewer, {key: right})


def undo(graph: Graph, keys: Keys | None = None, *, reviewer: str | None = None) -> list[Standing]:
    """Take back the reviewer's last batch, or anyone's last decision on each of these candidates.

    Returns the candidates as they stand now.
    """
    require_loaded(graph)
    batch = Batch(reviewer := reviewer_name(reviewer))
    if keys is None:
        chosen = [row["undo"] for row in graph.read(cypher("last_batch"), reviewer=reviewer)]
    elif not (chosen := [{"key": key} for key in _existing(graph, keys)]):
        return []
    answers = in_parts(graph, lambda part, work: batch.run(work, undo=part), chosen)
    if not answers and (keys is not None or not chosen):
        whose = f"by {reviewer}" if keys is None else f"on {_some([one['key'] for one in chosen])}"
        raise InputError(f"There is no decision {whose} to undo. `kbc history` lists them all.")
    return [answer.standing for answer in answers]


def record(
    graph: Graph,
    verdicts: Sequence[Verdict],
    reviewer: str | None,
    corrections: Mapping[str, Triple] = {},
) -> Outcome:
    """One batch. `corrections` are accepted in place of some of the keys that it rejects."""
    batch = Batch(reviewer_name(reviewer))
    by_key = {verdict["key"]: verdict for verdict in verdicts}

    def decide(part: Sequence[Verdict], work: neo4j.ManagedTransaction) -> list[tuple[Answer, str]]:
        answers = [(one, by_key[one.standing.key]["status"]) for one in batch.run(work, part)]
        wrong = [
            standing
            for (standing, _), wanted in answers
            if standing.key in corrections and standing.status == wanted
        ]
        if wrong:
            added = [_correction(one, corrections[one.key].canonical()) for one in wrong]
            work.run(cypher("add_corrections"), corrections=added)
            notes = {corrections[one.key].key: by_key[one.key].get("note") for one in wrong}
            right = [Verdict(key=key, status="accepted", note=note) for key, note in notes.items()]
            answers += [(one, "accepted") for one in batch.run(work, right)]
        return answers

    answers = in_parts(graph, decide, verdicts)
    outcome = Outcome(
        [standing for (standing, ours), _ in answers if ours],
        [one for (one, ours), wanted in answers if not ours and one.status == wanted],
    )
    lost = [str(standing) for (standing, _), wanted in answers if standing.status != wanted]
    answered = {standing.key for (standing, _), _ in answers}
    lost += [f"{key} was withdrawn" for key in by_key if key not in answered]
    if lost:
        others = f" The other {len(outcome.changed):,} are decided." if outcome.changed else ""
        raise ConflictError(f"Another decision came first, and stands: {_some(lost)}.{others}")
    return outcome


def _correction(wrong: Standing, right: Triple) -> dict[str, object]:
    reverse = right.head != wrong.head
    return {
        "corrects": wrong.key,
        "key": right.key,
        "relation": right.relation,
        "reversed": reverse,
    }


def _verdicts(
    graph: Graph,
    status: str,
    keys: Keys | None,
    note: str | None,
    overrule: bool,
    filters: Filters,
) -> list[Verdict]:
    given = {name for name, value in filters.items() if value not in (None, (), [])}
    if (keys is None) != bool(given):
        raise InputError("Give either the keys of candidates, or filters that choose them.")
    if keys is not None:
        return [
            Verdict(key=key, status=status, note=note, was=seen if overrule else "pending")
            for key, (_, seen) in _existing(graph, keys).items()
        ]
    by_confidence = bool(given & {"min_confidence", "max_confidence", "limit"}) or None
    return [
        Verdict(key=one.key, status=status, note=note, was=one.status, by_confidence=by_confidence)
        for one in list_candidates(graph, status="all" if overrule else "pending", **filters)
    ]


def plain_keys(keys: Keys) -> list[str]:
    listed = [keys] if isinstance(keys, str) else keys
    return list(dict.fromkeys(key.strip().lower() for key in listed))


def _existing(graph: Graph, keys: Keys) -> dict[str, tuple[Triple, str]]:
    wanted = plain_keys(keys)
    require_loaded(graph)
    found = candidates_by_key(graph, wanted)
    if absent := [repr(key) for key in wanted if key not in found]:
        raise InputError(
            f"No candidate has the key {_some(absent)}, so nothing was changed. "
            "`kbc candidates` lists the keys."
        )
    return found


def _some(texts: Sequence[str]) -> str:
    more = f"; and {len(texts) - _MOST_NAMED:,} more" if len(texts) > _MOST_NAMED else ""
    return "; ".join(texts[:_MOST_NAMED]) + more
