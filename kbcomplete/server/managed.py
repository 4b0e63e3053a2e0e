"""The Neo4j process of one home. It outlives the command that starts it."""

import secrets
import shutil
import subprocess
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from kbcomplete.errors import ServerError
from kbcomplete.files import locked, replacing, scratch_folder
from kbcomplete.places import StrPath, folder_in, home_folder
from kbcomplete.progress import log
from kbcomplete.server.browser_guide import add_guide
from kbcomplete.server.config import (
    HOST,
    TORN_LOG_SETTING,
    configured_ports,
    free_ports,
    write_config,
)
from kbcomplete.server.jars import jar_folder
from kbcomplete.server.java import java_command, java_environment
from kbcomplete.server.processes import DETACHED, is_alive
from kbcomplete.server.store import Filling, build_store

_START_SECONDS = 300
_STOP_SECONDS = 120
_START_ATTEMPTS = 3
_LEAST_FREE_BYTES = 8 << 20


@dataclass(frozen=True)
class Endpoint:
    """How to reach a database."""

    uri: str
    username: str
    password: str = field(repr=False)
    #: None is the account's default database.
    database: str | None


@dataclass(frozen=True)
class ServerStatus:
    home: str
    running: bool
    pid: int | None = None
    uri: str | None = None
    browser: str | None = None


class ManagedServer:
    """The server of `home`, which defaults to `KBC_HOME` or the user's data folder."""

    def __init__(self, home: StrPath | None = None) -> None:
        self.home = home_folder(home)
        self.password_file = self.home / "password"
        self.neo4j_home = self.home / "neo4j"
        self._data = self.neo4j_home / "data"
        self._output = self.neo4j_home / "logs" / "console.log"
        self._arguments = [
            "org.neo4j.server.CommunityEntryPoint",
            f"--home-dir={self.neo4j_home}",
            f"--config-dir={self.neo4j_home / 'conf'}",
            "--console-mode",
        ]

    @property
    def has_store(self) -> bool:
        return self._data.exists()

    def status(self) -> ServerStatus:
        """Say whether the server runs, and where. Starts nothing."""
        process = self._process()
        if process is None:
            return ServerStatus(str(self.home), running=False)
        bolt, http = configured_ports(self.neo4j_home)
        uri, browser = f"bolt://{HOST}:{bolt}", f"http://{HOST}:{http}/browser/"
        return ServerStatus(str(self.home), True, process.pid, uri, browser)

    def start(self) -> Endpoint:
        """Install and start the server unless it runs, and wait until it answers."""
        with self.exclusively():
            process = self._process()
            if not (process and self._came_up(process)):
                self._launch_and_mend()
            uri = f"bolt://{HOST}:{configured_ports(self.neo4j_home).bolt}"
            return Endpoint(uri, "neo4j", self._password(), "neo4j")

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.neo4j_home.exists():
            return False
        with self.exclusively():
            process = self._process()
            if process is None:
                return False
            process.terminate()
            deadline = time.monotonic() + _STOP_SECONDS
            while is_alive(process):
                if time.monotonic() > deadline:
                    process.kill()  # Neo4j recovers from its transaction log
                time.sleep(0.05)
            return True

    def replace_store(self, filling: Filling | None = None, old_home: Path | None = None) -> None:
        """Put a new store in place, whole or not at all.

        The old one moves into `old_home`. Without that, the caller must know it to be empty.
        """
        with self.exclusively():
            password = self._password()
            with scratch_folder(self.neo4j_home, "staging") as scratch:
                data = build_store(Path(scratch, "new"), password, filling)
                self.stop()
                if self.has_store:
                    old = ManagedServer(old_home or Path(scratch, "old"))
                    with old.exclusively():
                        shutil.copy(self.password_file, old.password_file)
                        self._data.rename(old._data)
                data.rename(self._data)

    def disk_complaint(self) -> str:
        """Neo4j's own errors seldom say that the disk is full."""
        is_full = shutil.disk_usage(self.neo4j_home).free < _LEAST_FREE_BYTES
        return f"The disk of {self.home} is full. Free some space, and run `kbc db stop`." * is_full

    def exclusively(self) -> AbstractContextManager[None]:
        """While held, no other command starts, stops or connects to this server."""
        folder_in(self.home, self.neo4j_home.name)
        return locked(self.neo4j_home / "server.lock", "starting, stopping or filling Neo4j")

    def _password(self) -> str:
        if not self.password_file.exists():
            if self.has_store:
                raise ServerError(
                    f"The password file {self.password_file} is gone. Write the server's "
                    "password back into it; the graph itself is intact."
                )
            with replacing(self.password_file) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_text(secrets.token_hex(16))
        return self.password_file.read_text(encoding="utf-8").strip()

    def _process(self) -> psutil.Process | None:
        """Found by its command line. A pid file could go stale, or name a stranger's process."""
        me = psutil.Process().username()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                last_arguments = process.cmdline()[-len(self._arguments) :]
                if last_arguments == self._arguments and process.username() == me:
                    return process
        return None

    def _launch_and_mend(self) -> None:
        """A full disk can tear the last entry of the log, which was never confirmed to a client."""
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
        # By a relative name, as a classpath cannot hold a folder with a colon in its name.
        browser = Path("browser.jar")
        add_guide(next(jar_folder().glob("neo4j-browser-*.jar")), self.neo4j_home / browser)
        command = java_command(self._arguments, browser)
        log.info("Starting Neo4j in %s.", self.home)
        for _ in range(_START_ATTEMPTS):
            ports = free_ports(configured_ports(self.neo4j_home))
            write_config(self.neo4j_home, ports, cut_torn_log=cut_torn_log)
            with self._output.open("wb") as output:
                process = psutil.Popen(
                    command,
                    cwd=self.neo4j_home,
                    env=java_environment(self.neo4j_home),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    **DETACHED,
                )
            if self._came_up(process):
                return
            # Another program can take a port between our choice and Neo4j's bind.
            if b"already in use" not in self._output.read_bytes():
                break
        lines = self._output.read_text(encoding="utf-8", errors="replace").splitlines()
        causes = [line for line in lines if line.startswith("Caused by")] or lines
        cause = self.disk_complaint() or " ".join(causes[-1:])
        raise ServerError(f"Neo4j did not start. {cause} See {self._output}.")

    def _came_up(self, process: psutil.Process) -> bool:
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
