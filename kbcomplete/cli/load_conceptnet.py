"""Define `kbc load-conceptnet`, which loads ConceptNet into Neo4j."""

import click

import kbcomplete
from kbcomplete.cli.options import share_database_option, with_graph
from kbcomplete.cli.printing import note, print_load, same_graph


@click.command("load-conceptnet")
@click.argument("source", required=False, metavar="[FILE|URL]")
@click.option(
    "--language",
    "languages",
    multiple=True,
    default=["en"],
    show_default=True,
    help="Keep facts with both ends in these languages. Repeatable.",
)
@share_database_option
@with_graph
def command(
    graph: "kbcomplete.Graph", source: str | None, languages: tuple[str, ...], share_database: bool
) -> None:
    """Load ConceptNet into Neo4j.

    With no argument, it downloads and verifies ConceptNet 5.7 (498 MB).

    \b
    kbc load-conceptnet conceptnet-assertions-5.7.0.csv.gz
    """
    report = kbcomplete.load_conceptnet(
        graph, source, languages=languages, share_database=share_database
    )
    print_load(report)
    note(f"Next: {same_graph('mine')} --corpus captions.jsonl")
