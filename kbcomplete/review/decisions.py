"""Accept, reject and correct candidates, and undo those decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import neo4j

from kbcomplete.errors import ConflictError, InputError
from kbcomplete.facts import ENGLISH_PREFIX, Keys, Triple, plain_keys
from kbcomplete.graph.candidates import Filters, candidates_by_key, checked_filters, list_candidates
from kbcomplete.graph.concepts import resolve_names
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.corrections import expand_corrections
from kbcomplete.graph.decisions import Answer, Batch, Standing, Verdict, last_batch, last_decisions
from kbcomplete.graph.schema import relations_of, require_up_to_date
from kbcomplete.util.identity import reviewer_name
from kbcomplete.util.progress import log

_MOST_NAMED, _LONGEST_NAME = 10, 200


@dataclass(frozen=True)
class Outcome:
    """The result of one batch of decisions."""

    changed: list[Standing]
    #: The candidates that already had the requested status.
    unchanged: list[Standing]
    #: The id by which `undo` takes back exactly these changes.
    batch: str | None = None


def accept(
    graph: Graph,
    keys: Keys | None = None,
    *,
    note: str | None = None,
    reviewer: str | None = None,
    overrule: bool = False,
    **filters: Unpack[Filters],
) -> Outcome:
    """Accept as facts the candidates with these keys, or the pending ones that match `filters`.

    A candidate that is already rejected raises `ConflictError`, unless `overrule` is set.
    """
    return _decide(graph, "accepted", keys, note, reviewer, overrule, filters)


def reject(
    graph: Graph,
    keys: Keys | None = None,
    *,
    redundant: bool = False,
    note: str | None = None,
    reviewer: str | None = None,
    overrule: bool = False,
    **filters: Unpack[Filters],
) -> Outcome:
    """Reject the candidates with these keys, or the pending ones that match `filters`.

    A rejected fact is never proposed again. Neither is a `redundant` one, which the model does not
    learn to be false. One that is already accepted raises `ConflictError`, unless you `overrule`.
    """
    status = "redundant" if redundant else "rejected"
    return _decide(graph, status, keys, note, reviewer, overrule, filters)


def correct(
    graph: Graph,
    key: str,
    *,
    head: str | None = None,
    relation: str | None = None,
    tail: str | None = None,
    reverse: bool = False,
    note: str | None = None,
    reviewer: str | None = None,
    overrule: bool = False,
) -> Outcome:
    """Reject a candidate, and accept it with another head, relation or tail, or in `reverse`.

    It replaces your own earlier correction of that candidate, and with `overrule` anyone's.
    """
    ((key, (wrong, _)),) = _existing(graph, key).items()
    right = edited(graph, wrong, head, relation, tail, reverse=reverse)
    if right.key == key:
        raise InputError(f"{' '.join(right)} is the fact that {key} states already. Accept it.")
    verdict = Verdict(key=key, status="rejected", note=note, instead=right)
    return record(graph, [verdict], reviewer, overrule=overrule)


def edited(
    graph: Graph,
    fact: Triple,
    head: str | None = None,
    relation: str | None = None,
    tail: str | None = None,
    *,
    reverse: bool = False,
) -> Triple:
    """Return a fact with the parts that a reviewer has typed, spelled as the graph spells them."""
    relations = relations_of(graph)
    named = relations.resolve(relation or ()) or [fact.relation]
    ends = [
        old if new in (None, old) else concept_typed(graph, new or "")
        for old, new in ((fact.head, head), (fact.tail, tail))
    ]
    if ends[0] == ends[1]:
        raise InputError(f"A fact needs two concepts, and both ends are {ends[0]!r}.")
    return Triple(ends[reverse], named[0], ends[not reverse]).canonical(relations)


def concept_typed(graph: Graph, text: str) -> str:
    """Return the name of the concept that a reviewer means, which may be a new one."""
    words = " ".join(text.removeprefix(ENGLISH_PREFIX).replace("/", " ").split())
    if not (any(map(str.isalnum, words)) and words.isprintable() and len(words) <= _LONGEST_NAME):
        raise InputError(
            f"{text[:50]!r} is no name for a concept. Give a word or a phrase of up to "
            f"{_LONGEST_NAME} characters."
        )
    return resolve_names(graph, [words])[0]


def undo(
    graph: Graph, keys: Keys | None = None, *, reviewer: str | None = None, batch: str | None = None
) -> list[Standing]:
    """Take back the reviewer's last batch, the `batch` with this id, or each key's last decision.

    A correction is taken back whole. Returns the candidates as they stand now.
    """
    if keys is not None and batch is not None:
        raise InputError("Give either the keys of candidates, or a batch.")
    undoing = Batch(reviewer_name(reviewer))
    if keys is None:
        require_up_to_date(graph)
        chosen = last_batch(graph, undoing.reviewer, batch)
        whose = f"by {undoing.reviewer}" if batch is None else f"in the batch {batch!r}"
    elif named := list(_existing(graph, keys)):
        chosen, whose = last_decisions(graph, named), f"on {_abridged(named)}"
    else:
        return []
    if not chosen:
        raise InputError(f"There is no decision {whose} to undo. `kbc history` lists them all.")
    request = ["undo", chosen[0]["batch"] if keys is None else named]
    answers = undoing.run_in_parts(
        graph, lambda part, work: undoing.run(work, undo=part), chosen, request, undoes=True
    )
    if not any(one["key"] for one in chosen):
        log.info("That batch was interrupted before it decided anything. It is dropped.")
    return [answer.standing for answer in answers]


def record(
    graph: Graph,
    verdicts: Sequence[Verdict],
    reviewer: str | None,
    *,
    request: object = None,
    overrule: bool = False,
) -> Outcome:
    """Record verdicts as one batch, and raise `ConflictError` if other decisions came first.

    `request` identifies what the user asked for, so that an interrupted batch can be resumed. Give
    it if the same command would produce other verdicts once some of them are recorded. With
    `overrule`, corrections change whatever decisions are in their way.
    """
    batch = Batch(reviewer_name(reviewer))

    def decide(part: Sequence[Verdict], work: neo4j.ManagedTransaction) -> list[Answer | str]:
        """Return an answer for each verdict that stands, and a sentence for each that does not."""
        plain, obstacles = expand_corrections(work, part, batch.reviewer, overrule=overrule)
        answers = {answer.standing.key: answer for answer in batch.run(work, plain)}
        results: list[Answer | str] = list(map(str, obstacles.values()))
        for key, status in {(one["key"], one["status"]): None for one in [*part, *plain]}:
            if answer := answers.get(key):
                results.append(answer if answer.standing.status == status else str(answer.standing))
            elif key not in obstacles:
                results.append(f"{key} was withdrawn")
        return results

    results = batch.run_in_parts(graph, decide, verdicts, request or verdicts)
    answers = [one for one in results if not isinstance(one, str)]
    changed = [standing for standing, ours in answers if ours]
    if lost := [one for one in results if isinstance(one, str)]:
        others = f" The other {len(changed):,} are decided." if changed else ""
        error = ConflictError(
            f"Another decision came first, and stands: {_abridged(lost)}.{others}"
        )
        error.batch, error.changed = (
            batch.id if changed else None,
            tuple(one.key for one in changed),
        )
        raise error
    unchanged = [standing for standing, ours in answers if not ours]
    return Outcome(changed, unchanged, batch.id if changed else None)


def _decide(
    graph: Graph,
    status: str,
    keys: Keys | None,
    note: str | None,
    reviewer: str | None,
    overrule: bool,
    filters: Filters,
) -> Outcome:
    """Give `status` to the candidates that either `keys` or `filters` choose."""
    filters = checked_filters(graph, filters)
    given = {name for name, value in filters.items() if value not in (None, [])}
    if (keys is None) != bool(given):
        raise InputError("Give either the keys of candidates, or filters that choose them.")
    if keys is None:
        found = list_candidates(graph, status="all" if overrule else "pending", **filters)
        seen = {one.key: one.status for one in found}
    else:
        seen = {key: now for key, (_, now) in _existing(graph, keys).items()}
    by_confidence = bool(given & {"min_confidence", "max_confidence", "limit"}) or None
    shared = Verdict(status=status, note=note or None, by_confidence=by_confidence)
    verdicts = [
        shared | Verdict(key=key, was=now if overrule else "pending") for key, now in seen.items()
    ]
    chosen = {name: value for name, value in filters.items() if value is not None}
    request = [shared, overrule, chosen if keys is None else sorted(seen)]
    return record(graph, verdicts, reviewer, request=request)


def _existing(graph: Graph, keys: Keys) -> dict[str, tuple[Triple, str]]:
    """Return each key's triple and status, and raise `InputError` if a key has no candidate."""
    wanted = plain_keys(keys)
    require_up_to_date(graph)
    found = candidates_by_key(graph, wanted)
    if absent := [repr(key) for key in wanted if key not in found]:
        raise InputError(
            f"No candidate has the key {_abridged(absent)}, so nothing was changed. "
            "`kbc candidates` lists the keys."
        )
    return found


def _abridged(texts: Sequence[str]) -> str:
    """Join the first few texts for a message, and say how many more there are."""
    more = f"; and {len(texts) - _MOST_NAMED:,} more" if len(texts) > _MOST_NAMED else ""
    return "; ".join(texts[:_MOST_NAMED]) + more
