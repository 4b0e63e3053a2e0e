"""Define `kbc reject`, which rejects candidates so that they are not proposed again."""

from kbcomplete.cli.deciding import decision_command

command = decision_command(
    "reject",
    """Reject candidates for good: by key, or all the pending ones that match.

    \b
    kbc reject ksv2yo5gzq2nq --note "only in this video"
    kbc reject --concept pommel
    """,
)
