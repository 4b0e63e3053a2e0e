"""Audit the queue: review a random sample, and accept the part of the rest that it vouches for."""

import random
import uuid
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Unpack, get_args

from kbcomplete.errors import InputError
from kbcomplete.graph.audits import Audit, AuditedStatus, audited_statuses, open_audit, record_audit
from kbcomplete.graph.candidates import Filters, checked_filters, list_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import Verdict
from kbcomplete.graph.schema import require_up_to_date
from kbcomplete.review.decisions import Outcome, record
from kbcomplete.review.precision_bounds import Item, interval, largest_part, offers
from kbcomplete.review.queue import Queue
from kbcomplete.settings import AUDIT_PRECISION, AUDIT_SAMPLE
from kbcomplete.util.progress import log

Surface = Literal["terminal", "web"]
_BANDS = 20


@dataclass(frozen=True)
class Precision:
    """The share of true candidates in one group of an audit's sample, with its 95% interval."""

    #: How the sample is grouped: `all`, `confidence` or `relation`.
    by: str
    group: str
    reviewed: int
    #: Those that were accepted, or found redundant.
    true: int
    precision: float
    low: float
    high: float


@dataclass(frozen=True)
class AuditReport:
    """What an audit's sample shows so far, and what it vouches for once it is reviewed."""

    id: str
    #: The number of candidates that the sample was drawn from.
    population: int
    #: The keys of the sample, and of those that still await a decision.
    sample: list[str]
    unreviewed: list[str]
    rows: list[Precision]
    #: The keys of the largest part of the queue whose lower bound reaches the precision.
    offered: list[str]
    #: That bound, or the highest of any part if nothing is offered. None until all is reviewed.
    bound: float | None = None
    #: What accepting the offer did, if it was accepted.
    outcome: Outcome | None = None


def audit(
    graph: Graph,
    *,
    precision: float = AUDIT_PRECISION,
    sample: int = AUDIT_SAMPLE,
    review: Surface | None = None,
    accept: bool = False,
    new: bool = False,
    seed: int | None = None,
    reviewer: str | None = None,
    open_browser: bool = True,
    port: int = 0,
    **filters: Unpack[Filters],
) -> AuditReport:
    """Draw a random `sample` of the pending candidates that match the filters, and report on it.

    A later call with the same filters goes on with that sample, unless it asks for a `new` one.
    `review` has it reviewed blind, in the `terminal` or on the `web` page. With `accept`, the
    largest part of the queue that is at least `precision` true, at 95% confidence, is accepted.
    """
    if not 0 < precision < 1 or sample < 1 or review not in (None, *get_args(Surface)):
        raise InputError(
            "An audit needs a precision between 0 and 1, a sample of at least 1, and a review in "
            "the terminal, on the web or nowhere."
        )
    filters = checked_filters(graph, filters)
    require_up_to_date(graph)
    if new or not (drawn := open_audit(graph, filters)):
        drawn = _draw(graph, filters, sample, seed)
    report = _report(drawn, audited_statuses(graph, drawn.keys), precision)
    if review and report.unreviewed:
        log.info("%d of the sample's %d await you.", len(report.unreviewed), len(drawn.sample))
        _review(graph, drawn, review, reviewer, open_browser, port)
        report = _report(drawn, audited_statuses(graph, drawn.keys), precision)
    if not (accept and report.offered):
        return report
    shared = Verdict(status="accepted", by_confidence=True, audit=drawn.id)
    verdicts = [shared | Verdict(key=key) for key in report.offered]
    outcome = record(graph, verdicts, reviewer, request=["audit", drawn.id, precision])
    return replace(report, outcome=outcome)


def _draw(graph: Graph, filters: Filters, size: int, seed: int | None) -> Audit:
    queue = list_candidates(graph, **filters)
    if not queue:
        raise InputError("No pending candidate matches, so there is nothing to audit.")
    keys, confidences = [one.key for one in queue], [one.confidence for one in queue]
    chosen = random.Random(seed).sample(keys, min(size, len(keys)))
    drawn = Audit(uuid.uuid4().hex[:12], keys, confidences, chosen)
    record_audit(graph, filters, drawn)
    log.info("Drew a sample of %s from %s candidates.", f"{len(chosen):,}", f"{len(keys):,}")
    return drawn


def _review(
    graph: Graph, drawn: Audit, surface: Surface, reviewer: str | None, opens: bool, port: int
) -> None:
    if surface == "web":
        from kbcomplete.review.web.server import serve_page

        serve_page(graph, reviewer, Filters(), drawn.sample, open_browser=opens, port=port)
    else:
        from kbcomplete.review.terminal import show_in_terminal

        show_in_terminal(Queue(graph, reviewer, Filters(), drawn.sample))


def _report(drawn: Audit, now: Mapping[str, AuditedStatus], precision: float) -> AuditReport:
    sampled = set(drawn.sample)
    ranking = [_item(now.get(key), key in sampled) for key in drawn.keys]
    unreviewed = [key for key in drawn.sample if key in now and now[key].status == "pending"]
    rows = _precisions(drawn, ranking, now)
    report = AuditReport(drawn.id, len(drawn.keys), drawn.sample, unreviewed, rows, [])
    # A bound that could be looked at after each decision would be wrong more often than it claims.
    if unreviewed:
        return report
    if not (offer := largest_part(ranking, precision)):
        return replace(report, bound=max((one.bound for one in offers(ranking)), default=None))
    part = zip(drawn.keys[: offer.cut], ranking, strict=False)
    offered = [key for key, item in part if item is Item.PENDING]
    return replace(report, offered=offered, bound=offer.bound)


def _item(state: AuditedStatus | None, is_sampled: bool) -> Item:
    if not is_sampled:
        return Item.PENDING if state and state.status == "pending" else Item.GONE
    if not state or state.is_unread or state.status == "pending":
        return Item.UNREAD
    return Item.TRUE if state.status in ("accepted", "redundant") else Item.FALSE


def _precisions(
    drawn: Audit, ranking: list[Item], now: Mapping[str, AuditedStatus]
) -> list[Precision]:
    """Return the reviewed sample's precision in all, by confidence and by relation."""
    groups = defaultdict(list)
    for key, confidence, item in zip(drawn.keys, drawn.confidences, ranking, strict=True):
        if item in (Item.TRUE, Item.FALSE):
            band = min(int(confidence * _BANDS), _BANDS - 1)
            named = f"{band / _BANDS:.2f} to {(band + 1) / _BANDS:.2f}"
            for group in (("all", "all"), ("confidence", named), ("relation", now[key].relation)):
                groups[group].append(item is Item.TRUE)
    rows = [
        Precision(*group, len(its), sum(its), sum(its) / len(its), *interval(sum(its), len(its)))
        for group, its in groups.items()
    ]
    return sorted(rows, key=lambda row: (row.by, -row.reviewed * (row.by == "relation")))
