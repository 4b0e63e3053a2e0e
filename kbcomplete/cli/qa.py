"""Define the `kbc qa` commands, which train, evaluate and run a question-answering model."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import (
    device_option,
    encoder_option,
    format_option,
    seed_option,
    with_graph,
)
from kbcomplete.cli.printing import print_records, print_rows
from kbcomplete.qa.settings import MEMBERS

model_option = click.option("--model", metavar="FOLDER", help="[default: the last one trained]")


@click.group("qa")
def command() -> None:
    """Answer multiple-choice questions about stories."""


@command.command()
@click.argument("file")
@click.option(
    "--dev", metavar="FILE", help="Weighs the members.  [default: a tenth of the stories]"
)
@click.option(
    "--member",
    "members",
    type=click.Choice(MEMBERS),
    multiple=True,
    help="Repeatable.  [default: lr and encoder, and knowledge if a graph is loaded]",
)
@encoder_option
@click.option("--vectors", metavar="SOURCE", help="For attention.  [default: all-MiniLM-L6-v2]")
@seed_option
@device_option
@with_graph
def train(graph: "kbcomplete.Graph", file: str, **options: Any) -> None:
    """Train on MCScript's XML or on JSON Lines, and print the model's folder.

    On a CPU the encoder takes many minutes, and `--member lr` seconds.

    \b
    kbc qa train train-data.xml --dev dev-data.xml
    """
    click.echo(kbcomplete.qa_train(graph, file, **options).folder)


@command.command()
@click.argument("file")
@model_option
@device_option
@format_option
@with_graph
def evaluate(graph: "kbcomplete.Graph", file: str, table_format: str, **options: Any) -> None:
    """Print the accuracy on a file of questions, with its 95% interval.

    \b
    kbc qa evaluate test-data.xml
    """
    print_records(kbcomplete.qa_evaluate(graph, file, **options), table_format, decimals=2)


@command.command()
@click.argument("file", required=False)
@click.option("--story", metavar="TEXT")
@click.option("--question", metavar="TEXT")
@click.option("--choice", "choices", metavar="TEXT", multiple=True, help="Give two or more.")
@model_option
@device_option
@format_option
@with_graph
def answer(
    graph: "kbcomplete.Graph",
    file: str | None,
    story: str | None,
    question: str | None,
    choices: tuple[str, ...],
    table_format: str,
    **options: Any,
) -> None:
    """Answer one question or a file of them, with the sentences and facts behind each answer.

    \b
    kbc qa answer --story "I made tea." --question "What was made?" --choice tea --choice soup
    kbc qa answer questions.jsonl --format jsonl
    """
    if file is not None and (story, question, choices) == (None, None, ()):
        answers = kbcomplete.qa_answer(graph, file, **options)
    elif file is None and story is not None and question is not None:
        answers = kbcomplete.qa_answer(
            graph, kbcomplete.Question(story, question, choices), **options
        )
    else:
        raise click.UsageError("Give either a file, or --story, --question and each --choice.")
    if table_format != "table":
        print_records(answers, table_format)
        return
    rows = [
        {
            "question": "" if rank else one.question,
            "choice": one.choices[choice],
            "probability": one.probabilities[choice],
            "leaned_on": [] if rank else one.sentences + one.facts,
        }
        for one in answers
        for rank, choice in enumerate(
            sorted(range(len(one.choices)), key=lambda at: -one.probabilities[at])
        )
    ]
    print_rows(list(rows[0]), rows, table_format, decimals=2)
