"""Label instances with PyKEEN's translation models: TransE, TransH, TransD and TransR."""

import logging
import warnings

import numpy as np
import torch

from kbcomplete.model.device import seeded
from kbcomplete.relations import RELATIONS
from kbcomplete.reproduce.mining_paper.dataset import DEV, TEST, TRAIN, Dataset
from kbcomplete.reproduce.mining_paper.scores import micro_scores
from kbcomplete.util.arrays import Array, Indices, pair_keys

EPOCHS = 20
_DIMENSION = 50


def translation_labels(
    name: str,
    data: Dataset,
    parts: dict[str, Indices],
    epochs: int,
    seed: int,
    device: torch.device,
) -> dict[str, Indices]:
    """Train the model `name`, and return the labels that it predicts for dev and test.

    It learns the held-out graph's facts among the words, and the facts of the training instances. A
    pair's label is its best relation in either direction, or None below a threshold chosen on dev.
    """
    from pykeen.models import model_resolver
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    logging.getLogger("pykeen").setLevel(logging.ERROR)
    in_training = np.isin(pair_keys(data.facts[:, 0], data.facts[:, 2]), data.pairs[parts[TRAIN]])
    facts = data.facts[in_training | ~data.removed]
    triples = CoreTriplesFactory(torch.from_numpy(facts), len(data.words), len(RELATIONS))
    with seeded(seed, device), warnings.catch_warnings(action="ignore"):
        model = model_resolver.make(name, triples_factory=triples, embedding_dim=_DIMENSION)
        SLCWATrainingLoop(
            model=model.to(device),
            triples_factory=triples,
            optimizer=torch.optim.Adam(model.parameters(), 0.01),
            automatic_memory_optimization=False,
        ).train(triples, num_epochs=epochs, batch_size=2048, use_tqdm=False, pin_memory=False)

    @torch.no_grad()
    def scores_of(part: str) -> Array:
        distinct, inverse = np.unique(data.ends[:, parts[part]].T, axis=0, return_inverse=True)
        scores = [
            model.predict_r(ends).maximum(model.predict_r(ends.flip(1)))
            for ends in torch.from_numpy(distinct).to(device).split(256)
        ]
        return np.asarray(torch.cat(scores).cpu().numpy()[inverse])

    # A distance says nothing about how common a relation is, so the relation's log frequency is
    # added to the score, with a weight that is also chosen on dev.
    counts = np.bincount(data.labels[parts[TRAIN]], minlength=1 + len(RELATIONS))[1:]
    prior = np.log(counts + 1e-9)
    scores, truth = {part: scores_of(part) for part in (DEV, TEST)}, data.labels[parts[DEV]]

    def labels(part: str, weight: float, threshold: float) -> Indices:
        weighted = scores[part] + weight * prior
        return np.where(weighted.max(axis=1) >= threshold, 1 + weighted.argmax(axis=1), 0)

    choices = [
        (weight, threshold)
        for weight in scores[DEV].std() * np.array([0, 0.05, 0.1, 0.2, 0.4, 0.8])
        for threshold in np.quantile((scores[DEV] + weight * prior).max(axis=1), np.arange(20) / 20)
    ]
    best = max(choices, key=lambda choice: micro_scores(labels(DEV, *choice), truth)[2])
    return {part: labels(part, *best) for part in scores}
