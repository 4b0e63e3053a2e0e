"""Obtains a calibrated ranker, and keeps a path network in the home so that it is trained once."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kbcomplete.errors import ModelError
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.ranking.fact_graph import FactGraph
from kbcomplete.ranking.proposals import Calibration, proposals
from kbcomplete.ranking.rankers import Ranker, is_dense
from kbcomplete.ranking.training import hold_out, new_ranker, trained_ranker
from kbcomplete.training.graph_model.stored import GRAPH_DRIFT, WEIGHTS_FILE
from kbcomplete.training.store import ModelStore, checkpoint_folder, name_for
from kbcomplete.training.tensor_files import read_tensors, write_tensors
from kbcomplete.util.progress import log

_FORMAT = 1


@dataclass(frozen=True)
class RankerCard:
    format: int
    #: The number of facts that the graph had.
    facts: int
    calibration: Calibration


_RANKERS = ModelStore("rankers", "ranker.json", RankerCard, _FORMAT)


def calibrated_ranker(inputs: ModelInputs, graph: FactGraph) -> tuple[Ranker, Calibration]:
    """Train a ranker and calibrate it, unless a stored one was trained on about these facts.

    ComplEx is not stored, as it knows only the facts that it was trained on, and trains quickly.
    """
    relations, root = [one.name for one in graph.relations], _RANKERS.root(inputs.graph.home)
    folder = root / name_for(
        [
            _FORMAT,
            relations,
            inputs.settings.seed,
            inputs.embedder.embed.identity,
            inputs.state.loads,
        ]
    )
    if not is_dense(graph):
        with suppress(ModelError):
            card = _RANKERS.read_card(folder)
            if abs(len(graph.facts) - card.facts) <= GRAPH_DRIFT * card.facts:
                weights, _ = read_tensors(folder / WEIGHTS_FILE)
                (ranker := new_ranker(inputs, graph)).network.load_state_dict(weights)
                log.info("Using the ranker %s.", folder.name)
                return ranker, card.calibration

    visible, held_out = hold_out(graph, inputs.settings.seed)
    identity = [folder.name, graph.uris, hashlib.sha256(graph.facts.tobytes()).hexdigest()]
    with checkpoint_folder(root, name_for(identity)) as checkpoints:
        ranker = trained_ranker(inputs, visible, held_out, checkpoints)
        calibration = Calibration.fitted(
            proposals(ranker.scorer(visible), visible), visible, held_out
        )

        def write_files(draft: Path) -> None:
            write_tensors(draft / WEIGHTS_FILE, ranker.network.state_dict())

        if ranker.takes_new_facts:
            _RANKERS.save(folder, RankerCard(_FORMAT, len(graph.facts), calibration), write_files)
    return ranker, calibration
