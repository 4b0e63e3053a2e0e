"""Describes a stored graph model, and says which graphs it serves. It needs no PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from kbcomplete.graph.schema import GraphState
from kbcomplete.model.architecture import Architecture
from kbcomplete.relations import RELATIONS, Relation
from kbcomplete.settings import ModelSettings
from kbcomplete.training.store import ModelStore

MODEL_FORMAT = 3
WEIGHTS_FILE = "weights.safetensors"
#: A model serves graphs whose number of facts differs from its own graph's by up to this share.
GRAPH_DRIFT = 0.1


@dataclass(frozen=True)
class ModelCard:
    """Records a graph model's settings and architecture, and what it was trained on."""

    format: int
    settings: ModelSettings
    architecture: Architecture
    #: Identifies the phrase vectors by their content.
    encoder: str
    #: The digests of the files loaded into the graph.
    graph_loads: list[str]
    #: The graph's number of facts. Accepted candidates are left out, so as not to force retraining.
    graph_facts: int
    corpus_digest: str
    corpus_files: list[str]
    corpus_sentences: int
    #: False where the corpus was too small to learn from, and only the graph taught the model.
    uses_text: bool
    validation_losses: list[float]
    #: Of the held-out pairs that surely belong in the graph, the share that it lists.
    listed_share: float
    #: The revision of the graph's decisions when the model was trained.
    graph_revision: int = 0
    #: The relations that have weights of their own, in their order. Older cards have ConceptNet's.
    relations: tuple[Relation, ...] = tuple(RELATIONS)

    #: The highest chance that the held-out pairs are enough to vouch for.
    trust: float = 1.0

    def misfit(self, graph: GraphState) -> str:
        """Say why the model cannot serve this graph, or return an empty string if it can."""
        if reason := changed_since(self.graph_loads, self.graph_facts, graph):
            return reason
        for one, other in zip_longest(self.relations, graph.relations[: len(self.relations)]):
            if not other or (one.name, one.symmetric) != (other.name, other.symmetric):
                return f"The graph lacks its relation {one.name}, or has it in another form."
        return ""

    @property
    def text_size(self) -> int:
        """Return the number of sentences that the model learned from."""
        return self.corpus_sentences if self.uses_text else 0


def changed_since(loads: Sequence[str], facts: int, graph: GraphState) -> str:
    """Say how a graph is too unlike one with these loads and facts, or return an empty string."""
    # What follows the slash in a load's digest only tells apart tables with the same facts.
    held, own = ({one.partition("/")[0] for one in its} for its in (graph.loads, loads))
    if not own <= held:
        return "It was trained on a file of facts that this graph does not hold."
    if abs(graph.loaded_facts - facts) > GRAPH_DRIFT * facts:
        return (
            f"It was trained on {facts:,} facts and the graph has {graph.loaded_facts:,}, "
            f"which is more than {GRAPH_DRIFT:.0%} apart."
        )
    return ""


def other_settings(settings: ModelSettings) -> str:
    """Say that a stored model does not fit because it has these settings."""
    return f"It has other settings: {settings.as_options or 'the default ones'}."


GRAPH_MODELS = ModelStore("models", "model.json", ModelCard, MODEL_FORMAT)
