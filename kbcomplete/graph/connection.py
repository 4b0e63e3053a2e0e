"""Connect to the managed Neo4j server or to the user's own, and run queries with retries."""

import logging
import os
import re
import shlex
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from kbcomplete.errors import ServerError, not_utf8
from kbcomplete.server.managed import Endpoint, ManagedServer
from kbcomplete.util.folders import StrPath, home_folder
from kbcomplete.util.progress import log
from kbcomplete.util.queries import cypher

OLDEST_SERVER = (5, 26)
_RETRIES = 2
_SILENT = logging.NullHandler()
#: An address may hold a host, a port and, for a cluster, a routing policy. Anything more is
#: refused, as it could be a password.
_ADDRESS = re.compile(
    r"(bolt|(?P<cluster>neo4j))(\+s|\+ssc)?://([\w.-]+|\[[\da-f:.]+(%\w+)?\])(:\d+)?/?"
    r"(?(cluster)(\?(policy|region)=[\w.-]+(&(policy|region)=[\w.-]+)*)?)",
    re.IGNORECASE,
)

Result = TypeVar("Result")


class Graph:
    """A connection to one database, opened on first use, and the home that keeps its models.

    Without an `endpoint` the database is the home's managed server.
    """

    def __init__(self, home: StrPath | None = None, endpoint: Endpoint | None = None) -> None:
        self.home = home_folder(home)
        self.server = None if endpoint else ManagedServer(self.home)
        self._endpoint = endpoint
        self._driver: neo4j.Driver | None = None
        self._abandoned: list[neo4j.Driver | None] = []
        self._opening = threading.Lock()
        self._is_announced = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The server stays up, and a later query connects again."""
        for driver in filter(None, [*self._abandoned, self._driver]):
            driver.close()
        self._driver, self._abandoned = None, []
        if self.server:
            self._endpoint = None  # The ports can change when the server restarts.

    @property
    def endpoint(self) -> Endpoint:
        """The database's address and login. Reading it starts the managed server if necessary."""
        if self._endpoint is None:
            assert self.server
            self._endpoint = self.server.start()
        return self._endpoint

    @property
    def exists(self) -> bool:
        """Whether the database has been made. The first query would make a managed one, slowly."""
        return not self.server or self.server.has_store

    @property
    def description(self) -> str:
        """The words that name this database in messages."""
        if self.server:
            return f"the managed Neo4j in {self.home}"
        database = self.endpoint.database
        return self.endpoint.uri + (f" (database {database})" if database else "")

    @property
    def as_option(self) -> str:
        """The option with which a kbc command reaches this graph, ready for a shell."""
        option = ["--home", str(self.home)] if self.server else ["--uri", self.endpoint.uri]
        return shlex.join(option)

    def announce(self, action: str) -> None:
        """Tell the user which graph is about to change, after an `action` such as `Writing to`."""
        self._is_announced = True
        log.info("%s %s.", action, self.description)

    def http_settings(self) -> dict[str, str]:
        """Return the server's HTTP address settings, or nothing if the account cannot read them."""
        try:
            return {row["name"]: row["value"] for row in self.read(cypher("schema/http_address"))}
        except ServerError:
            return {}

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run a read-only query in a transaction of its own, and return all its records."""
        return self._retrying(
            neo4j.Session.execute_read, lambda work: list(work.run(query, parameters))
        )

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run `query` in a transaction of its own. It may be retried, so make it idempotent."""
        return self.transact(lambda work: list(work.run(query, parameters)))

    def transact(self, job: Callable[[neo4j.ManagedTransaction], Result]) -> Result:
        """Run `job` in one write transaction. It may be retried, so make it idempotent."""
        if not self._is_announced:
            self.announce("Writing to")
        return self._retrying(neo4j.Session.execute_write, job)

    def read_between_decisions(self, job: Callable[[neo4j.ManagedTransaction], Result]) -> Result:
        """Run a `job` that only reads, under the writers' lock, so that its queries see one state.

        Reviewers and mining runs wait until it ends.
        """

        def with_lock(work: neo4j.ManagedTransaction) -> Result:
            work.run(cypher("schema/lock_schema")).consume()
            return job(work)

        return self._retrying(neo4j.Session.execute_write, with_lock)

    def _retrying(
        self, execute: Callable[..., Any], job: Callable[[neo4j.ManagedTransaction], Result]
    ) -> Result:
        """Run `job` in a transaction, and retry the two failures that the driver cannot handle.

        The driver gives up on a commit whose outcome is unknown, and it cannot restart a managed
        server that has gone away.
        """

        def attempt() -> Result:
            with self._opening:
                driver, database = self._driver or self._open(), self.endpoint.database
            with driver.session(
                database=database,
                bookmark_manager=driver.execute_query_bookmark_manager,
                notifications_min_severity="OFF",
            ) as session:
                try:
                    result: Result = execute(session, job)
                except KeyboardInterrupt:
                    self.close()  # A rollback would first wait for the query to end.
                    raise
                return result

        with self._plain_errors():
            for _ in range(_RETRIES):
                abandoned = len(self._abandoned)
                try:
                    return attempt()
                except exceptions.IncompleteCommit:
                    pass
                except (
                    exceptions.ServiceUnavailable,
                    exceptions.SessionExpired,
                    exceptions.DatabaseUnavailable,
                ):
                    if not self.server or self.server.disk_full_message():
                        raise
                    self._abandon_driver(abandoned)
            return attempt()

    def _abandon_driver(self, abandoned_before: int) -> None:
        """Set the driver aside, unless another thread has done so for the same failure.

        It stays open until `close`, as other threads may still be using it.
        """
        with self._opening:
            if len(self._abandoned) == abandoned_before:
                log.info("Neo4j has gone away. Connecting again.")
                self._abandoned.append(self._driver)
                self._driver = self._endpoint = None

    def _open(self) -> neo4j.Driver:
        """Open a driver, and check that the server answers and is recent enough."""
        # With no handler at all, Python prints the driver's notes on failures that it retries.
        logging.getLogger("neo4j").addHandler(_SILENT)
        endpoint = self.endpoint
        driver = neo4j.GraphDatabase.driver(
            endpoint.uri,
            auth=(endpoint.username, endpoint.password) if endpoint.password else None,
            telemetry_disabled=True,
            connection_timeout=10,
            # Waiting does not bring the managed server back.
            max_transaction_retry_time=3 if self.server else 30,
        )
        try:
            # A managed transaction would retry a wrong address for half a minute, so none is used.
            with driver.session(database=endpoint.database) as session:
                version = session.run(cypher("schema/server_version")).single(strict=True)[
                    "version"
                ]
            if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_SERVER:
                raise ServerError(f"{endpoint.uri} runs Neo4j {version}; kbc needs 5.26 or later.")
        except BaseException:
            driver.close()
            raise
        self._driver = driver
        return driver

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        """Translate the driver's exceptions into kbc's errors, which give a cause and a remedy."""
        try:
            yield
        except UnicodeEncodeError as error:
            raise not_utf8(error) from error
        except exceptions.AuthError as error:
            remedy = (
                f"If you changed the password, write the new one into {self.server.password_file}."
                if self.server
                else "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
            raise ServerError(f"The login to {self.description} was refused. {remedy}") from error
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            if self.server and (complaint := self.server.disk_full_message()):
                # A clean shutdown would write half a transaction to the log again, after which
                # Neo4j may be unable to read the log. It does recover from a kill.
                self.server.kill()
                raise ServerError(complaint) from error
            if isinstance(error, exceptions.Neo4jError):
                raise ServerError(
                    f"A query on {self.description} failed: {error.message}"
                ) from error
            raise ServerError(
                f"Cannot talk to {self.description}: {_root_cause(error)}. "
                "Check the address and that the server runs, then try again."
            ) from error


def _root_cause(error: BaseException) -> str:
    """Return the first line of the innermost cause of a driver's error.

    Over neo4j://, the outermost error always reads "Unable to retrieve routing information".
    """
    while inner := error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__:
        error = inner
    cause = str(error).partition("\n")[0].rstrip(":. ") or type(error).__name__
    return "the connection was lost" if "defunct" in cause or cause == "No data" else cause


def connect(
    home: StrPath | None = None,
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
) -> Graph:
    """Return the graph to work on. Arguments take precedence over environment variables.

    It is the server at `uri`; or else the managed graph in `home`, if that is given and has one;
    or else the server at `NEO4J_URI`; or else the managed graph in the default home.

    The other arguments default to `KBC_HOME`, `NEO4J_USERNAME`, `NEO4J_PASSWORD` and
    `NEO4J_DATABASE`.
    """
    if not uri and not (home and ManagedServer(home).has_store):
        uri = os.environ.get("NEO4J_URI")
    if not uri:
        return Graph(home)
    if not _is_plain_address(uri):
        # The message does not quote the address, since it may hold a password.
        raise ServerError(
            "Neo4j's address must look like bolt://host:7687 or neo4j+s://host. "
            "The login goes into NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    endpoint = Endpoint(
        uri,
        username or os.environ.get("NEO4J_USERNAME") or "neo4j",
        password or os.environ.get("NEO4J_PASSWORD") or "",
        database or os.environ.get("NEO4J_DATABASE") or None,
    )
    return Graph(home, endpoint)


def _is_plain_address(uri: str) -> bool:
    try:
        return bool(_ADDRESS.fullmatch(uri)) and urlsplit(uri).port != 0
    except ValueError:
        return False
