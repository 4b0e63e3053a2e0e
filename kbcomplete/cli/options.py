"""Define the options that several commands share."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import click

import kbcomplete
from kbcomplete.embeddings.encoder_names import DEFAULT_JUDGE
from kbcomplete.facts import BASES
from kbcomplete.settings import FAR_NEIGHBOURS, MOST_HOPS, NETWORKS, ModelSettings

Command = Callable[..., Any]

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False),
    help="The folder of the graph and its models.  [default: KBC_HOME, or your data folder]",
)
format_option = click.option(
    "--format",
    "table_format",
    type=click.Choice(["table", "jsonl", "csv"]),
    default="table",
    show_default=True,
)
relation_option = click.option(
    "--relation",
    "relations",
    multiple=True,
    metavar="NAME",
    callback=lambda _context, _option, names: names or None,
    help="Only this relation. Repeatable.",
)
device_option = click.option(
    "--device", default="auto", show_default=True, help="auto, cpu, cuda, cuda:N or mps."
)
vectors_option = click.option(
    "--vectors",
    metavar="SOURCE",
    help="A hub model, a model's folder, or a GloVe, fastText or word2vec file.  "
    "[default: all-MiniLM-L6-v2 with all-mpnet-base-v2]",
)
encoder_option = click.option(
    "--encoder",
    metavar="MODEL",
    help="A BERT, RoBERTa or ELECTRA to tune: a hub name or a folder.  [default: roberta-base]",
)
judge_option = click.option(
    "--judge",
    metavar="MODEL",
    help="A causal language model on the hub or in a folder, or none.  "
    f"[default: KBC_JUDGE, or {DEFAULT_JUDGE}]",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=ModelSettings.seed, show_default=True
)
basis_option = click.option(
    "--basis", type=click.Choice(BASES), help="Only what is stated, inferred or given."
)
reviewer_option = click.option(
    "--reviewer", metavar="NAME", help="Who decides.  [default: KBC_REVIEWER, or your login name]"
)
force_option = click.option(
    "--force", is_flag=True, help="Replace an output file that this command did not write."
)
share_database_option = click.option(
    "--share-database", is_flag=True, help="Load into a database that holds other data."
)
overrule_option = click.option("--overrule", is_flag=True, help="Also change earlier decisions.")


def _import_driver_without_dataframes() -> None:
    """Import the Neo4j driver while hiding pandas and pyarrow from it.

    The driver imports both wherever they are installed, which takes most of a small command's time.
    """
    hidden = [name for name in ("pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]


def with_graph(command: Command) -> Command:
    """Add --home and --uri to a command, and pass it the connected graph as its first argument."""

    @home_option
    @click.option(
        "--uri",
        help="Your own Neo4j, in place of the managed one.  [default: NEO4J_URI, "
        "unless --home names a folder with a graph of its own]",
    )
    @functools.wraps(command)
    def connected(home: str | None, uri: str | None, **options: Any) -> Any:
        _import_driver_without_dataframes()
        with kbcomplete.connect(home, uri=uri) as graph:
            return command(graph, **options)

    return connected


def _all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Combine option decorators into one, keeping their order in the help text."""
    return lambda command: functools.reduce(lambda inner, add: add(inner), options[::-1], command)


def filter_options(limit_help: str = "Only the best so many.") -> Callable[[Command], Command]:
    return _all_of(
        relation_option,
        basis_option,
        click.option("--concept", metavar="NAME", help="Only those with this concept at an end."),
        click.option("--run", metavar="ID", help="Only this run's: its id, or `last`."),
        click.option("--min-confidence", type=click.FloatRange(0, 1)),
        click.option("--max-confidence", type=click.FloatRange(0, 1)),
        click.option("--limit", type=click.IntRange(1, 2**31 - 1), help=limit_help),
    )


open_option = click.option(
    "--open/--no-open",
    "open_browser",
    default=True,
    help="Open a window, or only print the address.",
)
page_options = _all_of(
    click.option("--web", is_flag=True, help="Review on a page in your web browser."),
    open_option,
    click.option(
        "--port",
        type=click.IntRange(0, 65535),
        default=0,
        help="The page's.  [default: a free one]",
    ),
)


def status_option(default: str) -> Callable[[Command], Command]:
    choice = click.Choice(["pending", "accepted", "rejected", "redundant", "all"])
    return click.option("--status", type=choice, default=default, show_default=True)


field_options = _all_of(
    click.option(
        "--text-field",
        metavar="NAME",
        multiple=True,
        help="The field or column with the text. Repeat it for a sentence in each of several.",
    ),
    click.option("--id-field", metavar="NAME", help="The one that names the video or image."),
    click.option("--skip-bad-rows", is_flag=True, help="Count and leave out unreadable rows."),
)


def corpus_option(command: Command, *, required: bool = True) -> Command:
    """Add --corpus and the options for reading it to a command, and pass it the `Corpus`."""

    @click.option(
        "--corpus",
        multiple=True,
        required=required,
        metavar="FILE",
        help="JSON, CSV, Parquet, a workbook, subtitles or text, plain or compressed; a folder; "
        "or - for standard input. Repeatable.",
    )
    @field_options
    @functools.wraps(command)
    def read(corpus: tuple[str, ...], **options: Any) -> Any:
        reading = {name: options.pop(name) for name in ("text_field", "id_field", "skip_bad_rows")}
        return command(corpus=kbcomplete.Corpus(corpus, **reading) if corpus else None, **options)

    return read


model_options = _all_of(
    click.option(
        "--model",
        type=click.Choice(NETWORKS),
        default=ModelSettings.network,
        show_default=True,
        help="The network: kbc's own, or that of Zou, Lu and Sun, which finds far fewer facts.",
    ),
    click.option(
        "--hops",
        type=click.IntRange(1, MOST_HOPS),
        default=ModelSettings.hops,
        show_default=True,
        help="How far the GCN looks.",
    ),
    click.option(
        "--neighbours",
        type=click.IntRange(1),
        default=ModelSettings.neighbours,
        show_default=True,
        help=f"The GCN's edges a concept; beyond the first hop, at most {FAR_NEIGHBOURS}.",
    ),
    seed_option,
    vectors_option,
    device_option,
)
