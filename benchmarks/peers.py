"""Implement baselines for recovering hidden facts. Each gives scores as [2, pairs, relations]."""

import logging

import numpy as np
import scipy.sparse
import torch

from kbcomplete.graph.fact_index import FactIndex
from kbcomplete.relations import RELATIONS
from kbcomplete.util.arrays import pair_ends, pair_keys

#: The ComplEx configurations to try. Each has the dimension, the loss, the negatives per triple
#: (None for all tails), the learning rate, the weight decay, the epochs, and the number of facts
#: that a concept outside the pools needs in order to be kept.
COMPLEX_SEARCH = [
    (64, "softplus", 4, 0.01, 0.3, 15, 20),
    (64, "softplus", 4, 0.01, 1.0, 15, 20),
    (64, "softplus", 4, 0.01, 2.0, 15, 20),
    (64, "softplus", 4, 0.004, 0.8, 40, 20),
    (128, "softplus", 4, 0.01, 1.0, 10, 20),
    (32, "softplus", 4, 0.01, 1.0, 15, 5),
    (64, "nssa", 8, 0.01, 1.0, 10, 20),
    (64, "bcewithlogits", None, 0.02, 0.1, 8, 20),
]
#: This configuration and this weight of the relation prior have the best AP on the tuning salt.
BEST_COMPLEX, BEST_PRIOR_WEIGHT = COMPLEX_SEARCH[3], 1


def relation_prior(facts):
    """Return each relation's smoothed share of `facts`, halved if it has two directions."""
    counts = np.bincount(facts[:, 1], minlength=len(RELATIONS)) + 1
    return counts / counts.sum() / np.where(RELATIONS.symmetric, 1, 2)


def adamic_adar(visible, keys):
    """Score by Adamic-Adar times each relation's share of visible facts among the pool's words."""
    size = max(visible.max(), pair_ends(keys).max()) + 1
    links = scipy.sparse.csr_array((np.ones(len(visible)), visible[:, ::2].T), (size, size))
    links = ((links + links.T) > 0).astype(float)
    one, other = pair_ends(keys).T
    shared = links[one].multiply(links[other]) @ (1 / np.log(links.sum(axis=1).clip(min=2)))
    among = visible[np.isin(visible[:, ::2], pair_ends(keys)).all(axis=1)]
    return np.stack([shared[:, None] * relation_prior(among)] * 2)


def nearest_neighbour(visible, keys, vectors_of):
    """Give a new concept the facts of the most similar visible one, scored by their cosine."""
    ends, seen = pair_ends(keys), np.unique(visible[:, ::2])
    is_new = ~np.isin(ends, seen)
    new, inverse = np.unique(ends[is_new], return_inverse=True)
    cosines, nearest = (vectors_of(new) @ vectors_of(seen).T).max(dim=1)
    ends[is_new] = seen[nearest.numpy()][inverse]
    copied = FactIndex(visible, RELATIONS).of(pair_keys(*ends.T))
    copied = np.where((ends[:, 0] > ends[:, 1])[:, None], copied[::-1], copied)
    return np.where(copied, cosines.numpy()[inverse, None], np.nan)


class ComplEx:
    """PyKEEN's ComplEx, trained on the facts among the pool's words and well connected concepts.

    Concepts with few facts teach an embedding model little, and without them it trains for several
    times as many epochs in the same time.
    """

    def __init__(self, visible, words, configuration):
        from pykeen.models import ComplEx
        from pykeen.training import LCWATrainingLoop, SLCWATrainingLoop
        from pykeen.triples import CoreTriplesFactory

        logging.getLogger("pykeen").setLevel(logging.ERROR)
        dimension, loss, negatives, rate, decay, epochs, fewest = configuration
        self.concepts = np.union1d(
            words, np.flatnonzero(np.bincount(visible[:, ::2].ravel()) >= fewest)
        )
        facts = visible[np.isin(visible[:, ::2], self.concepts).all(axis=1)]
        facts = np.concatenate([facts, facts[RELATIONS.symmetric[facts[:, 1]], ::-1]])
        self.prior = relation_prior(visible[np.isin(visible[:, ::2], words).all(axis=1)])
        facts[:, ::2] = np.searchsorted(self.concepts, facts[:, ::2])
        triples = CoreTriplesFactory(torch.from_numpy(facts), len(self.concepts), len(RELATIONS))
        self.model = ComplEx(
            triples_factory=triples,
            embedding_dim=dimension,
            loss=loss,
            regularizer=None,
            entity_initializer=lambda weights: weights.normal_(std=0.1),
            random_seed=0,
        )
        sampling = {"negative_sampler_kwargs": {"num_negs_per_pos": negatives}} if negatives else {}
        (SLCWATrainingLoop if negatives else LCWATrainingLoop)(
            model=self.model,
            triples_factory=triples,
            optimizer=torch.optim.Adam(
                self.model.parameters(), rate, weight_decay=decay, decoupled_weight_decay=True
            ),
            automatic_memory_optimization=False,
            **sampling,
        ).train(
            triples,
            num_epochs=epochs,
            batch_size=2048 if negatives else 256,
            use_tqdm=False,
            pin_memory=False,
        )

    @torch.no_grad()
    def scores(self, keys, prior_weight):
        """Return ComplEx's score plus `prior_weight` times the log of the relation's prior."""
        entities = self.model.entity_representations[0]()
        relations = self.model.relation_representations[0]()
        one, other = entities[np.searchsorted(self.concepts, pair_ends(keys).T)]
        product = one * other.conj()
        scores = torch.stack([product @ relations.T, product.conj() @ relations.T]).real.numpy()
        scores = np.where(RELATIONS.symmetric, scores.mean(axis=0), scores)
        return scores + prior_weight * np.log(self.prior)
