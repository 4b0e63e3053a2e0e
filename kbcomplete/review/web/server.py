"""Serve the review page on loopback, to whoever has the secret that the command hands over."""

import logging
import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Unpack

from flask import Flask, Response, abort, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from kbcomplete.errors import InputError, KbcError
from kbcomplete.graph.candidates import Filters
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import plan_decisions
from kbcomplete.graph.review_page import advertised
from kbcomplete.review.web.api import Sittings, routes
from kbcomplete.util.progress import log

HOST = "127.0.0.1"
_LARGEST_REQUEST = 1 << 20
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Page(NamedTuple):
    """A running page. Both addresses lead to it, and the second works only once."""

    address: str
    address_for_once: str
    sittings: Sittings


def review_on_page(
    graph: Graph,
    *,
    reviewer: str | None = None,
    open_browser: bool = True,
    port: int = 0,
    **filters: Unpack[Filters],
) -> dict[str, int]:
    """Serve the review page until Ctrl-C or its Finish button, and count the actions taken.

    The page's address is printed. It holds the secret, so share it only with other reviewers.
    """
    return serve_page(graph, reviewer, filters, open_browser=open_browser, port=port)


def serve_page(
    graph: Graph,
    reviewer: str | None,
    filters: Filters,
    sample: Sequence[str] | None = None,
    *,
    open_browser: bool,
    port: int,
) -> dict[str, int]:
    with running_page(Sittings(graph, reviewer, filters, sample), port) as page:
        print(page.address, file=sys.stdout, flush=True)
        log.info("The page is served until you press Ctrl-C, or Finish on the page.")
        if open_browser:
            # Other users of the machine can read a command's arguments, so the secret is in none.
            threading.Thread(
                target=webbrowser.open, args=[page.address_for_once], daemon=True
            ).start()
        with suppress(KeyboardInterrupt):
            page.sittings.finished.wait()
    return page.sittings.tally()


@contextmanager
def running_page(sittings: Sittings, port: int = 0) -> Iterator[Page]:
    """Serve the page from other threads while the block runs."""
    secret, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    sittings.graph.announce("Decisions go to")
    plan_decisions(sittings.graph)
    # Waitress would warn whenever a request has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server: Any = create_server(
            _application(sittings, secret, {ticket}),
            host=HOST,
            port=port,
            max_request_body_size=_LARGEST_REQUEST,
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(
            f"Cannot listen on port {port}: {cause}. Choose another --port."
        ) from error
    root, serving = (
        f"http://{HOST}:{server.effective_port}/",
        threading.Thread(target=server.run, daemon=True),
    )
    serving.start()
    try:
        with advertised(sittings.graph, None if sittings.is_blind else root):
            yield Page(f"{root}#secret={secret}", f"{root}#ticket={ticket}", sittings)
    finally:
        # Decisions under way are finished first. The loop ends once it has no socket left.
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
        serving.join(5)


def _application(sittings: Sittings, secret: str, tickets: set[str]) -> Flask:
    """Make the web application. Only its empty page, with its scripts, is open to anyone."""
    app = Flask(__name__)
    # Any other host name is a site that has pointed its own name at this machine.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]
    api = routes(sittings)

    @app.before_request
    def refuse_other_origins() -> None:
        own = request.host_url.rstrip("/")
        if request.headers.get("Origin", own) != own:
            abort(403, "Requests from other sites are refused.")

    @api.before_request
    def require_secret() -> None:
        given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not secrets.compare_digest(given.encode(), secret.encode()):
            abort(401, "Open the whole address that `kbc review --web` printed, with its secret.")

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.post("/secret")
    def redeem_ticket() -> dict[str, str]:
        try:
            tickets.remove(request.get_data(as_text=True))
        except KeyError:
            abort(401, "That address has been used. Open the one that the command printed.")
        return {"secret": secret}

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(KbcError)
    def failed(error: KbcError) -> tuple[dict[str, Any], int]:
        return {"error": str(error)}, 400 if isinstance(error, InputError) else 503

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    app.register_blueprint(api, url_prefix="/api")
    return app
