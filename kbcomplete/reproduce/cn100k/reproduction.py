"""Measure the mining model on CN-100K's triple classification and ranking tasks."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from kbcomplete.facts import Triple, concept_uri
from kbcomplete.features.inputs import ModelInputs, graph_inputs, with_phrases
from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import fetch_subgraph
from kbcomplete.graph.fact_index import index_facts
from kbcomplete.graph.temporary import temporary_graph
from kbcomplete.judge.judge import open_judge
from kbcomplete.mining.shortlist import POPULARITY, Shortlist
from kbcomplete.mining.stages.score import PAIRS_AT_ONCE, score_pairs
from kbcomplete.model.device import use_device
from kbcomplete.relations import RELATIONS
from kbcomplete.reproduce.cn100k.files import Cn100k, read_cn100k
from kbcomplete.reproduce.cn100k.reranking import Reranked
from kbcomplete.reproduce.cn100k.tasks import Cn100kResult, Query, answer_phrases, measure
from kbcomplete.settings import ModelSettings
from kbcomplete.training.graph_model.obtaining import train_on
from kbcomplete.util.arrays import Array, ConceptIds, Indices, pair_keys
from kbcomplete.util.folders import StrPath
from kbcomplete.util.progress import log, progress_bar
from kbcomplete.util.sequences import batches

#: About this many phrases are scored for each ranking query.
_SHORTLIST = 600
#: This is added to the ranking score of a pair that the training set links, because the model
#: cannot see that a pair is linked under another relation.
_LINKED_BONUS = 1.0


def reproduce_cn100k(
    data: StrPath,
    *,
    seed: int = ModelSettings.seed,
    vectors: StrPath | None = None,
    judge: StrPath | None = None,
    device: str = "auto",
) -> list[Cn100kResult]:
    """Train on the training set in the folder `data`, and test beside a constant scorer.

    The graph model is tested alone and, unless `judge` is `"none"`, with the judge as a re-ranker.
    """
    settings = ModelSettings.of({"seed": seed, "vectors": vectors})
    chosen, benchmark = use_device(device), read_cn100k(data)
    judged_by = open_judge(judge, chosen)
    relations = {triple.relation for part in benchmark for triple, _ in part}
    if unknown := sorted(relations.difference(RELATIONS.numbers)):
        log.info("These relations are unknown, and get the lowest score: %s.", ", ".join(unknown))
    facts = (
        (concept_uri(triple.head), triple.relation, concept_uri(triple.tail))
        for triple, _ in benchmark.train
        if _is_expressible(triple)
    )
    with temporary_graph(facts) as graph:
        model = _Model(graph_inputs(graph, settings, device), benchmark)
        ours = measure("kbc", benchmark, model.classify, model.rank)
        if judged_by:
            log.info("The judge's model may have seen these facts when it was pretrained.")
            both = Reranked(benchmark, model.classify, model.rank, judged_by)
            ours += measure("kbc with the judge", benchmark, both.classify, both.rank)
    return ours + measure(
        "constant",
        benchmark,
        lambda triples: np.zeros(len(triples)),
        lambda asked: [{}] * len(asked),
    )


class _Model:
    """The mining model, trained on CN-100K's training set, as a classifier and a ranker.

    A relation that ConceptNet has since dropped gets the lowest score.
    """

    def __init__(self, inputs: ModelInputs, data: Cn100k) -> None:
        self._network = train_on(inputs, thorough=True).network(inputs.device)
        names = sorted({end for part in data for triple, _ in part for end in triple[::2]})
        inputs, ids = with_phrases(inputs, names)
        self._ids = dict(zip(names, ids, strict=True))
        self._names = {concept: name for name, concept in self._ids.items()}
        self._answers = np.sort([self._ids[name] for name in answer_phrases(data)])
        self._subgraph = fetch_subgraph(inputs, np.sort(list(self._names)))

    def classify(self, triples: Sequence[Triple]) -> Array:
        """Return each triple's log confidence, or minus infinity if it cannot be expressed."""
        usable = np.array(list(map(_is_expressible, triples)))
        rows = [
            (self._ids[head], RELATIONS.numbers[relation], self._ids[tail])
            for head, relation, tail in filter(_is_expressible, triples)
        ]
        scores = np.full(len(triples), -np.inf)
        scores[usable] = self._log_confidences(*np.array(rows, int).reshape(-1, 3).T)
        return scores

    def rank(self, queries: Sequence[Query]) -> list[dict[str, float]]:
        """Score a shortlist of answers to each query.

        A score is the log confidence plus bonuses for the answer's degree and for a linked pair.
        """
        log.info("Ranking %s heads and tails.", f"{len(queries):,}")
        inputs, table = self._subgraph.inputs, self._subgraph.table
        shortlist = Shortlist(inputs, table, self._answers)
        asked = [(triple[0 if tail else 2], triple.relation, tail) for triple, tail in queries]
        distinct = [one for one in dict.fromkeys(asked) if one[1] in RELATIONS.numbers]
        parts = []
        with progress_bar("Shortlisting", len(distinct), " queries") as bar:
            for number, (given, name, for_tail) in enumerate(distinct):
                anchor, relation = self._ids[given], RELATIONS.numbers[name]
                others = shortlist(anchor, np.array([2 * relation + for_tail]), _SHORTLIST)
                head, tail = (anchor, others) if for_tail else (others, anchor)
                parts.append(np.stack(np.broadcast_arrays(number, others, head, relation, tail)))
                bar.update()
        numbers, others, *triples = np.hstack(parts)
        popularity = np.log1p(table.degrees[table.concept_rows(others)])
        scores = self._log_confidences(*triples) + POPULARITY * popularity
        known = index_facts(inputs.graph, self._subgraph.concepts, inputs.relations)
        scores += _LINKED_BONUS * known.links(pair_keys(triples[0], triples[2]))
        found: defaultdict[tuple[str, str, bool], dict[str, float]] = defaultdict(dict)
        for number, other, score in zip(numbers, others.tolist(), scores.tolist(), strict=True):
            found[distinct[number]][self._names[other]] = score
        return [found[one] for one in asked]

    def _log_confidences(self, heads: ConceptIds, relations: Indices, tails: ConceptIds) -> Array:
        pairs, ends = Pairs.without_text(pair_keys(heads, tails)), (heads > tails).astype(int)
        result = np.empty(len(pairs))
        for part in batches(np.arange(len(pairs)), PAIRS_AT_ONCE):
            for batch, confidence in score_pairs(self._subgraph, self._network, pairs[part]):
                rows = part[batch]
                result[rows] = confidence[ends[rows], np.arange(len(rows)), relations[rows]]
        return np.asarray(np.log(result + 1e-30))


def _is_expressible(triple: Triple) -> bool:
    """Say whether the graph can hold the triple: its relation is known and its ends differ."""
    return triple.relation in RELATIONS.numbers and triple.head != triple.tail
