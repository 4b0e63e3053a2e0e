"""Format a fact as a line of a ConceptNet assertions file."""

import json
from collections.abc import Mapping

from kbcomplete.facts import Triple


def assertion_uri(triple: Triple) -> str:
    head, relation, tail = triple.uris
    return f"/a/[{relation}/,{head}/,{tail}/]"


def assertion_line(triple: Triple, details: Mapping[str, object]) -> str:
    """Return a fact's tab-separated line, with `details` as the JSON in its last field."""
    head, relation, tail = triple.uris
    return "\t".join([assertion_uri(triple), relation, head, tail, json.dumps(details)]) + "\n"
