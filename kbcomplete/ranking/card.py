"""Describes a stored ranker, and says which graphs it serves. It needs no PyTorch."""

from dataclasses import dataclass

from kbcomplete.graph.schema import GraphState
from kbcomplete.settings import ModelSettings
from kbcomplete.training.graph_model.card import changed_since
from kbcomplete.training.store import ModelStore

RANKER_FORMAT = 1
OTHER_RELATIONS = "It was trained on other relations than the graph has."


@dataclass(frozen=True)
class Calibration:
    """Gives a proposal its chance of being a fact: trust * sigmoid(weights . features)."""

    weights: list[float]
    bias: float
    #: It is below 1 as far as few held-out facts were found, and so few vouch for the weights.
    trust: float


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
            return OTHER_RELATIONS
        return changed_since(self.graph_loads, self.graph_facts, graph)


RANKERS = ModelStore("rankers", "ranker.json", RankerCard, RANKER_FORMAT)
