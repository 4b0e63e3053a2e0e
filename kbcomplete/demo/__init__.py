"""Run the demo: load a small bundled graph into a separate home folder, and mine its captions.

The sample's facts and captions are model-written for this project. They are not ConceptNet's.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kbcomplete.facts import Triple
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.importing.assertion_lines import assertion_line
from kbcomplete.graph.importing.loading import load_conceptnet
from kbcomplete.settings import DEFAULT_MIN_CONFIDENCE
from kbcomplete.util.folders import DEMO_FOLDER, StrPath, folder_in, home_folder
from kbcomplete.util.outputs import Output

if TYPE_CHECKING:
    from kbcomplete.mining.mine import MiningResult

CAPTIONS = Path(__file__).with_name("captions.txt")
FACTS = Path(__file__).with_name("facts.txt")


class Sample(NamedTuple):
    assertions: Path
    captions: Path


def demo_graph(home: StrPath | None = None) -> Graph:
    """Return the demo's graph, on a managed server in the subfolder `demo` of `home`.

    It is never the user's own graph.
    """
    return Graph(home_folder(home) / DEMO_FOLDER)


def run_demo(
    home: StrPath | None = None, *, device: str = "auto", judge: StrPath | None = None
) -> "MiningResult":
    """Load the sample into `demo_graph(home)` and mine its captions."""
    from kbcomplete.mining.mine import mine

    with demo_graph(home) as graph:
        sample = write_sample(graph.home)
        load_conceptnet(graph, sample.assertions)
        # A small, dense graph scores many pairs high, so this threshold suits `--judge none` too.
        return mine(
            graph,
            sample.captions,
            min_confidence=DEFAULT_MIN_CONFIDENCE,
            device=device,
            judge=judge,
        )


def write_sample(folder: StrPath, *, force: bool = False) -> Sample:
    """Write the demo's facts in ConceptNet's format, and return that file and the captions."""
    folder_in(Path(folder))
    assertions, details = Path(folder, "sample-assertions.csv"), {"dataset": "/d/kbcomplete/demo"}
    content = "".join(assertion_line(triple, details) for triple in sample_facts()).encode()
    if not (assertions.is_file() and assertions.read_bytes() == content):
        with Output(assertions, "demo", force=force).writing() as draft:
            draft.write_bytes(content)
    return Sample(assertions, CAPTIONS)


def sample_facts() -> Iterator[Triple]:
    """Yield the facts of facts.txt, whose lines read `head: Relation tail, tail; Relation tail`."""
    for line in FACTS.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            head, claims = line.split(": ")
            for claim in claims.split("; "):
                relation, tails = claim.split(" ", 1)
                yield from (Triple(head, relation, tail) for tail in tails.split(", "))
