"""Define `kbc models`, which lists, exports, imports and deletes stored models."""

import click

import kbcomplete
from kbcomplete.cli.options import force_option, format_option, with_graph
from kbcomplete.cli.printing import note, print_records

_ARGUMENTS = {"list": (), "export": ("NAME", "FILE"), "import": ("FILE",), "delete": ("NAME",)}


@click.command("models")
@click.argument("action", type=click.Choice(list(_ARGUMENTS)), default="list")
@click.argument("arguments", nargs=-1, metavar="[NAME] [FILE]")
@force_option
@format_option
@with_graph
def command(
    graph: "kbcomplete.Graph",
    action: str,
    arguments: tuple[str, ...],
    force: bool,
    table_format: str,
) -> None:
    """List the stored models and say why one does not fit, or export, import or delete one.

    \b
    kbc models
    kbc models export NAME model.zip
    kbc models import model.zip
    kbc models delete NAME
    """
    if len(arguments) != len(_ARGUMENTS[action]):
        raise click.UsageError(f"Write: kbc models {' '.join([action, *_ARGUMENTS[action]])}")
    if action == "export":
        kbcomplete.export_model(graph, arguments[0], arguments[1], force=force)
        note(f"Wrote the model to {arguments[1]}.")
    elif action == "delete":
        kbcomplete.delete_model(graph, arguments[0])
        note(f"Deleted the model {arguments[0]}.")
    else:
        rows = (
            [kbcomplete.import_model(graph, *arguments)]
            if arguments
            else kbcomplete.list_models(graph)
        )
        print_records(rows, table_format, kbcomplete.ModelEntry)
