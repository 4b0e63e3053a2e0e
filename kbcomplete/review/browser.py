"""Opening Neo4j Browser on the candidates."""

import webbrowser
from urllib.parse import quote, urlencode, urlsplit

from kbcomplete.errors import ServerError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.queries import cypher
from kbcomplete.graph.schema import require_loaded


def browse(graph: Graph, *, open_browser: bool = True) -> str:
    """The Browser's address, with the connection and the query filled in. It holds no password."""
    require_loaded(graph)
    endpoint = graph.endpoint
    bolt = urlsplit(endpoint.uri)
    fields = {
        "dbms": f"{bolt.scheme}://{endpoint.username}@{bolt.netloc}",
        "db": endpoint.database,
        "cmd": "edit",
        "arg": cypher("best_pending").strip(),
    }
    query = urlencode({name: value for name, value in fields.items() if value}, quote_via=quote)
    address = f"{_web_root(graph)}/browser/?{query}"
    if open_browser:
        webbrowser.open(address)
    return address


def _web_root(graph: Graph) -> str:
    """The server names its port. The host is the one that we reach it by."""
    try:
        settings = {row["name"]: row["value"] for row in graph.read(cypher("http_address"))}
    except ServerError:  # the account may not read settings
        settings = {}
    scheme = "https" if settings.get("server.https.enabled") == "true" else "http"
    port = settings.get(f"server.{scheme}.advertised_address", ":7474").rpartition(":")[2]
    host = urlsplit(graph.endpoint.uri).hostname or ""
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
