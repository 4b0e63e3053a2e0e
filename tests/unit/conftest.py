"""These tests start no server and train no network, so that all of them run within a minute."""

import pytest


@pytest.fixture(autouse=True)
def no_server(monkeypatch):
    monkeypatch.setattr(
        "kbcomplete.ManagedServer.start", lambda _: pytest.fail("This test belongs in tests/neo4j.")
    )
