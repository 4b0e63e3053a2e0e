"""Define `kbc inspect`, which shows how a corpus is read and linked."""

import itertools
from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import field_options, format_option, with_graph
from kbcomplete.cli.printing import note, print_rows

_DOCUMENTS_IN_TABLE = 10


@click.command("inspect")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--limit",
    type=click.IntRange(1),
    help=f"Documents to show.  [default: {_DOCUMENTS_IN_TABLE} in a table, otherwise all]",
)
@field_options
@format_option
@with_graph
def command(
    graph: "kbcomplete.Graph",
    files: tuple[str, ...],
    limit: int | None,
    table_format: str,
    **reading: Any,
) -> None:
    """Show how a corpus is read: documents, sentences and linked phrases.

    \b
    kbc inspect captions.jsonl
    """
    from kbcomplete.corpus.language import language_complaint

    corpus = kbcomplete.Corpus(files, **reading)
    note(f"{len(corpus):,} documents, {corpus.sentence_count:,} sentences.")
    if complaint := language_complaint(corpus):
        note(complaint)
    if table_format == "jsonl":
        documents = (document._asdict() for document in itertools.islice(corpus, limit))
        print_rows(["id", "sentences"], documents, table_format)
        return
    limit = limit or (_DOCUMENTS_IN_TABLE if table_format == "table" else None)
    try:
        linked = list(itertools.islice(kbcomplete.inspect(graph, corpus), limit))
    except kbcomplete.GraphError as error:
        note(f"No phrases are linked. {error}")
        linked = [
            kbcomplete.LinkedDocument(name, sentences, [[] for _ in sentences])
            for name, sentences, _ in itertools.islice(corpus, limit)
        ]
    else:
        if not any(phrases for document in linked for phrases in document.phrases):
            note("No concept of the graph is named in these documents.")
    rows = (
        {"id": document.id, "sentence": sentence, "phrases": phrases}
        for document in linked
        for sentence, phrases in zip(document.sentences, document.phrases, strict=True)
    )
    print_rows(["id", "sentence", "phrases"], rows, table_format)
