"""Define `kbc train`, which trains a graph model."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import corpus_option, model_options, with_graph


@click.command("train")
@corpus_option
@model_options
@with_graph
def command(graph: "kbcomplete.Graph", **options: Any) -> None:
    """Train a model, even if one fits already, and print its folder.

    `kbc mine` trains by itself when it has to. An interrupted training resumes.

    \b
    kbc train --corpus captions.jsonl --hops 2
    """
    click.echo(kbcomplete.train(graph, **options).folder)
