"""Define `kbc reject`, which rejects candidates so that they are not proposed again."""

import click

from kbcomplete.cli.deciding import decision_command

command = decision_command(
    "reject",
    """Reject candidates for good: by key, or all the pending ones that match.

    \b
    kbc reject ksv2yo5gzq2nq --note "only in this video"
    kbc reject --concept pommel
    """,
)
command = click.option(
    "--redundant", is_flag=True, help="They are true, but add nothing. The model learns nothing."
)(command)
