"""Obtains a calibrated ranker, and keeps a path network in the home so that it is trained once."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import torch

from kbcomplete.errors import ModelError
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.graph.schema import GraphState
from kbcomplete.model.path_network import PathNetwork
from kbcomplete.ranking.fact_graph import FactGraph
from kbcomplete.ranking.proposals import Calibration, proposals
from kbcomplete.ranking.rankers import Ranker, is_dense
from kbcomplete.ranking.text_edges import TEXT_TYPES
from kbcomplete.ranking.training import hold_out, new_ranker, trained_ranker
from kbcomplete.settings import ModelSettings
from kbcomplete.training.graph_model.stored import WEIGHTS_FILE, changed_since, other_settings
from kbcomplete.training.store import ModelStore, checkpoint_folder, name_for
from kbcomplete.training.tensor_files import read_tensors, write_tensors
from kbcomplete.util.progress import log

_FORMAT = 1
_OTHER_RELATIONS = "It was trained on other relations than the graph has."


@dataclass(frozen=True)
class RankerCard:
    """Records what a path network was trained on. The fields are named as `ModelCard`'s are."""

    format: int
    settings: ModelSettings
    encoder: str
    vector_size: int
    graph_loads: list[str]
    graph_facts: int
    #: The names of the relations that had facts, in their order, and of all that were recorded.
    relations: list[str]
    recorded_relations: list[str]
    calibration: Calibration

    def misfit(self, graph: GraphState) -> str:
        """Say why the ranker cannot serve this graph, or return an empty string if it can."""
        if self.recorded_relations != list(graph.relations.numbers):
            return _OTHER_RELATIONS
        return changed_since(self.graph_loads, self.graph_facts, graph)


RANKERS = ModelStore("rankers", "ranker.json", RankerCard, _FORMAT)


def read_ranker(folder: Path) -> tuple[RankerCard, PathNetwork]:
    """Read a stored path network, and refuse one that is damaged."""
    card, (weights, _) = RANKERS.read_card(folder), read_tensors(folder / WEIGHTS_FILE)
    try:
        with torch.device("meta"):
            network = PathNetwork(2 * len(card.relations), TEXT_TYPES, card.vector_size)
        network.load_state_dict(weights, assign=True)
    except RuntimeError as error:
        raise ModelError(f"The weights in {folder} are another model's.") from error
    return card, network


def calibrated_ranker(inputs: ModelInputs, graph: FactGraph) -> tuple[Ranker, Calibration]:
    """Train a ranker and calibrate it, unless a stored one was trained on about these facts.

    ComplEx is not stored, as it knows only the facts that it was trained on, and trains quickly.
    """
    if not is_dense(graph) and (stored := _fitting_ranker(inputs, graph)):
        (ranker := new_ranker(inputs, graph)).network.load_state_dict(stored[1].state_dict())
        return ranker, stored[0].calibration

    embed, state, root = inputs.embedder.embed, inputs.state, RANKERS.root(inputs.graph.home)
    relations, facts = list(graph.relations.numbers), hashlib.sha256(graph.facts.tobytes())
    name = name_for(
        [relations, inputs.settings.seed, embed.identity, graph.uris, facts.hexdigest()]
    )
    visible, held_out = hold_out(graph, inputs.settings.seed)
    with checkpoint_folder(root, name) as checkpoints:
        ranker = trained_ranker(inputs, visible, held_out, checkpoints)
        calibration = Calibration.fitted(
            proposals(ranker.scorer(visible), visible), visible, held_out
        )

        def write_files(draft: Path) -> None:
            write_tensors(draft / WEIGHTS_FILE, ranker.network.state_dict())

        if ranker.takes_new_facts:
            trained_on = (embed.identity, embed.size, state.loads, state.loaded_facts, relations)
            recorded = list(state.relations.numbers)
            card = RankerCard(_FORMAT, inputs.settings, *trained_on, recorded, calibration)
            RANKERS.save(root / name, card, write_files)
    return ranker, calibration


def _fitting_ranker(inputs: ModelInputs, graph: FactGraph) -> tuple[RankerCard, PathNetwork] | None:
    """Return a stored path network that fits the inputs. If none does, log why."""
    reasons = {}
    for folder in RANKERS.folders(inputs.graph.home):
        try:
            card, network = read_ranker(folder)
        except ModelError as error:
            reasons[folder.name] = str(error)
            continue
        wanted = (inputs.settings.seed, inputs.embedder.embed.identity)
        reason = card.misfit(inputs.state)
        if card.relations != list(graph.relations.numbers):
            reason = _OTHER_RELATIONS
        if (card.settings.seed, card.encoder) != wanted:
            reason = other_settings(card.settings)
        if not reason:
            log.info("Using the ranker %s.", folder.name)
            return card, network
        reasons[folder.name] = reason
    for name, reason in reasons.items():
        log.info("The stored ranker %s does not fit. %s", name, reason)
    return None
