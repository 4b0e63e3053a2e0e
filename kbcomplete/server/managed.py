"""Start, find and stop the Neo4j process of a home, which outlives the command that starts it."""

import os
import secrets
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from kbcomplete.errors import ServerError
from kbcomplete.server.browser_guide import add_guide
from kbcomplete.server.class_archive import archive_flags, build_in_background
from kbcomplete.server.config import (
    HOST,
    TORN_LOG_SETTING,
    configured_ports,
    free_ports,
    write_config,
)
from kbcomplete.server.java import browser_jar, java_command, java_environment
from kbcomplete.server.processes import DETACHED, end_process, is_alive, works_in
from kbcomplete.server.store import StoreCommand, build_store, reset_accounts
from kbcomplete.util.files import locked, replacing, scratch_folder
from kbcomplete.util.folders import StrPath, folder_in, home_folder
from kbcomplete.util.progress import log

_ENTRY_POINT = "org.neo4j.server.CommunityEntryPoint"
_START_SECONDS = 300
_STOP_SECONDS = 120
_START_ATTEMPTS = 3
_LEAST_FREE_BYTES = 8 << 20


@dataclass(frozen=True)
class Endpoint:
    """The address, login and name of a database."""

    uri: str
    username: str
    password: str = field(repr=False)
    #: None selects the account's default database.
    database: str | None


@dataclass(frozen=True)
class ServerStatus:
    home: str
    running: bool
    pid: int | None = None
    uri: str | None = None
    browser: str | None = None


def write_lock(home: Path) -> AbstractContextManager[None]:
    """Return the home's lock for loading, restoring, and writing or withdrawing a mining run."""
    return locked(folder_in(home) / "load.lock", "writing to the graph")


class ManagedServer:
    """The Neo4j server that kbc runs in `home`, by default `KBC_HOME` or the user's data folder."""

    def __init__(self, home: StrPath | None = None) -> None:
        self.home = home_folder(home)
        self.password_file = self.home / "password"
        self.neo4j_home = self.home / "neo4j"
        self._data = self.neo4j_home / "data"
        self._output = self.neo4j_home / "logs" / "console.log"
        self._arguments = [
            _ENTRY_POINT,
            f"--home-dir={self.neo4j_home}",
            f"--config-dir={self.neo4j_home / 'conf'}",
            "--console-mode",
        ]

    @property
    def has_store(self) -> bool:
        return self._data.exists()

    @property
    def store_id(self) -> str:
        """The random id that `replace_store` gave the store, or an empty string if it has none."""
        with suppress(FileNotFoundError):
            return (self._data / "store-id").read_text()
        return ""

    def status(self) -> ServerStatus:
        """Say whether the server runs, and where. Starts nothing."""
        process = next(self._processes(), None)
        if process is None:
            return ServerStatus(str(self.home), running=False)
        bolt, http = configured_ports(self.neo4j_home)
        uri, browser = f"bolt://{HOST}:{bolt}", f"http://{HOST}:{http}/browser/"
        return ServerStatus(str(self.home), True, process.pid, uri, browser)

    def start(self) -> Endpoint:
        """Install and start the server unless it runs, and wait until it answers."""
        with self.exclusively():
            password, running = self._password(), list(self._processes())
            is_usable = running and all(map(self._runs_from_this_path, running))
            if not (is_usable and self._wait_until_started(running[0])):
                self.stop()
                self._launch_and_repair_log()
            uri = f"bolt://{HOST}:{configured_ports(self.neo4j_home).bolt}"
            return Endpoint(uri, "neo4j", password, "neo4j")

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        with self.exclusively() if self.neo4j_home.exists() else nullcontext():
            running = list(self._processes())
            for process in running:
                # A server whose home has moved is killed at once, as a clean shutdown would write
                # files under the old path. Neo4j recovers from its log after a kill.
                grace_seconds = _STOP_SECONDS if self._runs_from_this_path(process) else 0
                end_process(process, grace_seconds)
            build_in_background(self.neo4j_home)
            return bool(running)

    def kill(self) -> None:
        """End the server at once. It takes no lock, as a full disk may have no room for one."""
        for process in list(self._processes()):
            end_process(process, 0)

    def replace_store(
        self, filling: StoreCommand | None = None, old_home: Path | None = None
    ) -> None:
        """Build a new store, empty or filled by `filling`, and swap it in only once it is complete.

        The old store moves into `old_home`. Without `old_home` it is deleted, so the caller must
        know that it is empty.
        """
        with self.exclusively():
            password = self._password()
            with scratch_folder(self.neo4j_home, "staging") as scratch:
                data = build_store(Path(scratch, "new"), password, filling)
                (data / "store-id").write_text(secrets.token_hex(8))
                self.stop()
                if self.has_store:
                    old = ManagedServer(old_home or Path(scratch, "old"))
                    with old.exclusively():
                        shutil.copy(self.password_file, old.password_file)
                        self._data.rename(old._data)
                data.rename(self._data)

    def disk_full_message(self) -> str:
        """Return a message if the disk is full, or else an empty string.

        Neo4j's own errors seldom name a full disk as their cause.
        """
        is_full = shutil.disk_usage(self.neo4j_home).free < _LEAST_FREE_BYTES
        return f"The disk of {self.home} is full. Free some space, and run `kbc db stop`." * is_full

    def exclusively(self) -> AbstractContextManager[None]:
        """Return a lock that keeps other commands from starting, stopping or connecting."""
        folder_in(self.home, self.neo4j_home.name)
        return locked(self.neo4j_home / "server.lock", "starting, stopping or filling Neo4j")

    def _password(self) -> str:
        """Read the server's password. If its file is gone or empty, set a new one."""
        with suppress(FileNotFoundError):
            if password := self.password_file.read_text(encoding="utf-8").strip():
                return password
        password = secrets.token_hex(16)
        if self.has_store:
            log.warning("The password in %s is gone, so a new one is set.", self.password_file)
            self.stop()
            reset_accounts(self._data, password)
        with replacing(self.password_file, private=True) as draft:
            draft.write_text(password)
        return password

    def _processes(self) -> Iterator[psutil.Process]:
        """Yield the servers that run in this home, or that were started in it before it was moved.

        They are recognised by their arguments and their working folder, which follows a move. A pid
        file could go stale, or name an unrelated process.
        """
        me = psutil.Process().username()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                arguments = process.cmdline()[-len(self._arguments) :]
                if arguments[:1] != [_ENTRY_POINT] or process.username() != me:
                    continue
                if (
                    arguments == self._arguments
                    or works_in(process, self.neo4j_home)
                    # A move to another disk deletes the folder that the server works in.
                    or (arguments[1] == self._started_in() and not works_in(process))
                ):
                    yield process

    def _started_in(self) -> str:
        """Return the `--home-dir` argument of the last start, which names the home's path then."""
        with suppress(FileNotFoundError):
            return os.fsdecode((self.neo4j_home / "started-in").read_bytes())
        return ""

    def _runs_from_this_path(self, process: psutil.Process) -> bool:
        """Say whether this home still has the path under which the server opens its files."""
        with suppress(psutil.Error):
            is_named = process.cmdline()[-len(self._arguments) :] == self._arguments
            return is_named and works_in(process, self.neo4j_home)
        return False

    def _launch_and_repair_log(self) -> None:
        """Launch the server, and launch it again without the last transaction if that is torn.

        A full disk can leave half an entry at the end of the transaction log. Dropping it is safe,
        as that transaction was never confirmed to a client.
        """
        debug_log = self.neo4j_home / "logs" / "debug.log"
        earlier = debug_log.stat().st_size if debug_log.exists() else 0
        self._launch()
        if TORN_LOG_SETTING.encode() in debug_log.read_bytes()[earlier:]:
            log.warning(
                "Neo4j's transaction log ends in an unreadable entry, as a full disk leaves it. "
                "That entry is moved to a zip file in %s.",
                self._data / "databases" / "neo4j" / "corrupted-neostore.transaction.db",
            )
            self.stop()
            self._launch(cut_torn_log=True)

    def _launch(self, *, cut_torn_log: bool = False) -> None:
        if not self.has_store:
            self.replace_store()
        # The path is relative, as a classpath cannot hold a folder with a colon in its name.
        browser = Path("browser.jar")
        add_guide(browser_jar(), self.neo4j_home / browser)
        command = java_command([*archive_flags(may_list=True), *self._arguments])
        (self.neo4j_home / "started-in").write_bytes(os.fsencode(self._arguments[1]))
        log.info("Starting Neo4j in %s.", self.home)
        for _ in range(_START_ATTEMPTS):
            ports = free_ports(configured_ports(self.neo4j_home))
            write_config(self.neo4j_home, ports, cut_torn_log=cut_torn_log)
            with self._output.open("wb") as output:
                process = psutil.Popen(
                    command,
                    cwd=self.neo4j_home,
                    env=java_environment(self.neo4j_home, browser),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    **DETACHED,
                )
            if self._wait_until_started(process):
                return
            # Another program can take a port between our choice and Neo4j's bind.
            if b"already in use" not in self._output.read_bytes():
                break
        lines = self._output.read_text(encoding="utf-8", errors="replace").splitlines()
        causes = [line for line in lines if line.startswith("Caused by")] or lines
        cause = self.disk_full_message() or " ".join(causes[-1:])
        raise ServerError(f"Neo4j did not start. {cause} See {self._output}.")

    def _wait_until_started(self, process: psutil.Process) -> bool:
        """Wait until the server reports that it has started. Return False if it exits first."""
        deadline = time.monotonic() + _START_SECONDS
        while is_alive(process):
            output = self._output.read_bytes() if self._output.exists() else b" Started."
            if b" Started." in output and b" Stopping..." not in output:
                return True
            if time.monotonic() > deadline:
                raise ServerError(
                    f"Neo4j is not up after {_START_SECONDS} seconds. See {self._output}; "
                    "`kbc db stop` ends it."
                )
            time.sleep(0.05)
        return False
