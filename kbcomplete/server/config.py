"""Write the managed server's settings: loopback only, no telemetry, memory sized to the machine."""

import os
import re
import socket
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import psutil

from kbcomplete.errors import InputError
from kbcomplete.server.browser_guide import post_connect_commands

HOST = "127.0.0.1"
#: Neo4j names this setting in its log when it refuses a transaction log that ends in half an entry.
TORN_LOG_SETTING = "internal.dbms.tx_log.fail_on_corrupted_log_files"
_CONFIG_FILE = "conf/neo4j.conf"


class Ports(NamedTuple):
    bolt: int
    http: int


def configured_ports(neo4j_home: Path) -> Ports:
    """Return the ports of the last start, or zeros if the server has never started."""
    file = neo4j_home / _CONFIG_FILE
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    found = dict(re.findall(r"server\.(bolt|http)\.listen_address=.*:(\d+)", text))
    return Ports(int(found.get("bolt", 0)), int(found.get("http", 0)))


def free_ports(preferred: Ports) -> Ports:
    """Return two free ports, keeping the preferred ones where possible so that bookmarks work."""
    chosen = []
    with ExitStack() as held:
        for port in preferred:
            try:
                listener = socket.create_server((HOST, port))
            except OSError:
                listener = socket.create_server((HOST, 0))
            chosen.append(held.enter_context(listener).getsockname()[1])
    return Ports(*chosen)


def heap_mb() -> int:
    """Return the heap size in MB: `KBC_HEAP_MB`, or an eighth of the memory, from 512 to 2048."""
    if chosen := os.environ.get("KBC_HEAP_MB"):
        if not chosen.isdecimal() or int(chosen) < 256:
            raise InputError(f"KBC_HEAP_MB must be a number of megabytes from 256, not {chosen!r}.")
        return int(chosen)
    return min(2048, max(512, psutil.virtual_memory().total // 2**20 // 8))


def settings_for(ports: Ports) -> dict[str, str]:
    bolt, http = f"{HOST}:{ports.bolt}", f"{HOST}:{ports.http}"
    return {
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.default_listen_address": HOST,
        "server.default_advertised_address": HOST,
        "server.bolt.listen_address": bolt,
        "server.bolt.advertised_address": bolt,
        "server.http.listen_address": http,
        "server.http.advertised_address": http,
        "server.memory.pagecache.size": f"{heap_mb() // 2}m",
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        # Otherwise a stop idles for five seconds.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
        "browser.post_connect_cmd": post_connect_commands(f"http://{http}"),
        "browser.remote_content_hostname_whitelist": HOST,
        # Without this policy the Browser loads analytics and fonts from other hosts.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
            "worker-src 'self' blob:; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
            f"font-src 'self' data:; connect-src 'self' ws://{bolt} http://{bolt}; "
            "frame-ancestors 'none'"
        ),
    }


def write_config(neo4j_home: Path, ports: Ports, *, cut_torn_log: bool = False) -> None:
    """Write neo4j.conf. With `cut_torn_log`, Neo4j drops a half-written last transaction."""
    settings = settings_for(ports) | ({TORN_LOG_SETTING: "false"} if cut_torn_log else {})
    for folder in ("conf", "web", "logs"):
        (neo4j_home / folder).mkdir(parents=True, exist_ok=True)
    (neo4j_home / _CONFIG_FILE).write_text(
        "# Written by kbc at every start: edits are lost.\n"
        + "".join(f"{name}={value}\n" for name, value in settings.items()),
        encoding="utf-8",
    )
