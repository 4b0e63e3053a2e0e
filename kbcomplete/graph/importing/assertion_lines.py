"""Writing a fact as ConceptNet does."""

import json
from collections.abc import Mapping

from kbcomplete.facts import Triple


def assertion_uri(triple: Triple) -> str:
    head, relation, tail = triple.uris
    return f"/a/[{relation}/,{head}/,{tail}/]"


def assertion_line(triple: Triple, details: Mapping[str, object]) -> str:
    head, relation, tail = triple.uris
    return "\t".join([assertion_uri(triple), relation, head, tail, json.dumps(details)]) + "\n"
