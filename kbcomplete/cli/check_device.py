"""Define `kbc check-device`, which compares a GPU's results with the CPU's."""

import click

import kbcomplete
from kbcomplete.cli.options import device_option, format_option, home_option
from kbcomplete.cli.printing import note, print_records


@click.command("check-device")
@click.argument("model", required=False, type=click.Path(exists=True, file_okay=False))
@device_option
@home_option
@format_option
def command(model: str | None, device: str, home: str | None, table_format: str) -> None:
    """Check a GPU's results against the CPU's, and time both.

    It runs the batches recorded in the folder MODEL (by default the newest model), and small
    encoders, judges and readers. It needs no server and no network, so the folder can be copied to
    another machine.

    \b
    kbc check-device --device cuda
    """
    reports = kbcomplete.check_device(model, device=device, home=home)
    print_records(reports, table_format)
    if len(reports) == 1:
        note("No GPU was used: only the CPU was checked.")
    if not all(report.passed for report in reports):
        raise click.ClickException("The results differ from the CPU's beyond tolerance.")
