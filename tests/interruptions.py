"""Stopping a kbc command at a chosen moment."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager

import neo4j
from helpers import KBC

SIGNALS = (signal.SIGINT, signal.SIGKILL)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def interrupted(by, *arguments):
    """Runs kbc, and signals it as a terminal would when the block ends."""
    with subprocess.Popen(
        [KBC, *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run in the background would pass on that it ignores Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            yield command
            assert command.poll() is None
        finally:
            os.killpg(command.pid, by)
        command.told = command.communicate(timeout=60)[1]
        assert "Traceback" not in command.told
    assert command.returncode


@contextmanager
def holding(graph, query):
    """Keeps the locks that a query takes. Yields a check for whether another one waits for them."""
    endpoint = graph.endpoint
    waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN *"
    with (
        neo4j.GraphDatabase.driver(
            endpoint.uri, auth=(endpoint.username, endpoint.password)
        ) as driver,
        driver.session() as session,
        session.begin_transaction() as work,
    ):
        work.run(query).consume()
        yield lambda: graph.read(waiting)
        work.rollback()
