"""Open Neo4j Browser on the candidates."""

import webbrowser
from urllib.parse import quote, urlencode, urlsplit

from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_up_to_date
from kbcomplete.server.browser_guide import write_favourites
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import Output
from kbcomplete.util.queries import query_text


def browse(
    graph: Graph, *, open_browser: bool = True, queries: StrPath | None = None, force: bool = False
) -> str:
    """Return the Browser's address, with the connection filled in. It holds no password.

    `queries` names a zip file for the ready queries, for a server that does not show the guide.
    `force` lets it replace a file that this call did not write.
    """
    file = None if queries is None else Output(queries, "browse", force=force)
    require_up_to_date(graph)
    if file:
        with file.writing() as draft:
            write_favourites(draft)
    endpoint = graph.endpoint
    bolt = urlsplit(endpoint.uri)
    fields = {
        "dbms": f"{bolt.scheme}://{endpoint.username}@{bolt.netloc}",
        "db": endpoint.database,
    }
    if graph.server is None:  # the managed server's Browser runs the query by itself
        fields |= {"cmd": "edit", "arg": query_text("browser/best_pending").strip()}
    query = urlencode({name: value for name, value in fields.items() if value}, quote_via=quote)
    address = f"{_browser_page(graph)}?{query}"
    if open_browser:
        webbrowser.open(address)
    return address


def _browser_page(graph: Graph) -> str:
    """Return the Browser's URL, from the host of the Bolt URI and the server's advertised port."""
    host = urlsplit(graph.endpoint.uri).hostname or ""
    if host.endswith(".neo4j.io"):  # Aura's servers have no Browser of their own
        return "https://browser.neo4j.io/"
    settings = graph.http_settings()
    scheme = "https" if settings.get("server.https.enabled") == "true" else "http"
    port = settings.get(f"server.{scheme}.advertised_address", ":7474").rpartition(":")[2]
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}:{port}/browser/"
