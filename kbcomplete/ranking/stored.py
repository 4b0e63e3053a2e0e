"""Obtains a calibrated ranker, and keeps a path network in the home so that it is trained once."""

import hashlib
from pathlib import Path

import torch

from kbcomplete.errors import ModelError
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.model.path_network import PathNetwork
from kbcomplete.ranking.calibration import calibrated
from kbcomplete.ranking.card import OTHER_RELATIONS, RANKER_FORMAT, RANKERS, Calibration, RankerCard
from kbcomplete.ranking.fact_graph import FactGraph
from kbcomplete.ranking.proposals import proposals
from kbcomplete.ranking.rankers import Ranker, is_dense
from kbcomplete.ranking.text_edges import TEXT_TYPES
from kbcomplete.ranking.training import hold_out, new_ranker, trained_ranker
from kbcomplete.training.graph_model.card import WEIGHTS_FILE, other_settings
from kbcomplete.training.store import (
    checkpoint_folder,
    log_misfits,
    name_for,
    passed_over_if_damaged,
)
from kbcomplete.training.tensor_files import read_tensors, write_tensors
from kbcomplete.util.progress import log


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
        calibration = calibrated(proposals(ranker.scorer(visible), visible), visible, held_out)

        def write_files(draft: Path) -> None:
            write_tensors(draft / WEIGHTS_FILE, ranker.network.state_dict())

        if ranker.takes_new_facts:
            trained_on = (embed.identity, embed.size, state.loads, state.loaded_facts, relations)
            recorded = list(state.relations.numbers)
            card = RankerCard(RANKER_FORMAT, inputs.settings, *trained_on, recorded, calibration)
            RANKERS.save(root / name, card, write_files)
    return ranker, calibration


def _fitting_ranker(inputs: ModelInputs, graph: FactGraph) -> tuple[RankerCard, PathNetwork] | None:
    """Return a stored path network that fits the inputs. If none does, log why."""
    wanted = (inputs.settings.seed, inputs.embedder.embed.identity)

    def misfit(card: RankerCard) -> str:
        if (card.settings.seed, card.encoder) != wanted:
            return other_settings(card.settings)
        if card.relations != list(graph.relations.numbers):
            return OTHER_RELATIONS
        return card.misfit(inputs.state)

    reasons = {folder: misfit(card) for folder, card in RANKERS.cards(inputs.graph.home)}
    log_misfits(reasons)
    for folder in (one for one in reasons if not reasons[one]):
        with passed_over_if_damaged():
            found = read_ranker(folder)
            log.info("Using the ranker %s.", folder.name)
            return found
    return None
