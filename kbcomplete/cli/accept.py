"""Define `kbc accept`, which turns candidates into facts."""

from kbcomplete.cli.deciding import decision_command

command = decision_command(
    "accept",
    """Make facts of candidates: by key, or all the pending ones that match.

    \b
    kbc accept ksv2yo5gzq2nq
    kbc accept --relation MadeOf --min-confidence 0.8
    """,
)
