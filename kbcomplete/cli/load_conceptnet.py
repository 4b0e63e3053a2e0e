"""Define `kbc load-conceptnet`, which loads ConceptNet into Neo4j."""

import click

import kbcomplete
from kbcomplete.cli.options import with_graph
from kbcomplete.cli.printing import note, same_graph
from kbcomplete.util.plain_text import printable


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
@click.option("--share-database", is_flag=True, help="Load into a database that holds other data.")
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
    way = "Neo4j's importer" if report.method == "importer" else "Bolt"
    lines = [
        f"Loaded {report.facts:,} facts ({report.new_facts:,} new) about {report.concepts:,} "
        f"concepts from the {report.rows:,} rows of {report.source}, through {way}.",
        *(f"Skipped {count:,} rows: {reason}." for reason, count in report.skipped.items()),
    ]
    click.echo(printable("\n".join(lines)))
    note(f"Next: {same_graph('mine')} --corpus captions.jsonl")
