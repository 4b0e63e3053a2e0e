import json
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import kbcomplete
from kbcomplete.demo import assertion_line

KBC = str(Path(sys.executable).with_name("kbc"))


def kbc(*arguments, succeeds=True, stdin=None, **environment):
    """Run the installed command, as a user does."""
    done = subprocess.run(
        [KBC, *map(str, arguments)],
        input=stdin or "",
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {name: str(value) for name, value in environment.items()},
        timeout=600,
    )
    assert (done.returncode == 0) == succeeds, done.stderr
    assert "Traceback" not in done.stderr
    return done


def jsonl(text):
    return [json.loads(line) for line in text.splitlines()]


def write(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def row(relation, start, end, **details):
    return f"/a/[]\t/r/{relation}\t{start}\t{end}\t{json.dumps({'weight': 1.0} | details)}\n"


def load_triples(graph, folder, triples):
    lines = "".join(assertion_line(kbcomplete.Triple(*triple)) for triple in triples)
    return kbcomplete.load_conceptnet(graph, write(folder / "triples.csv", lines))


def wipe(graph):
    graph.write("MATCH (n) DETACH DELETE n")


def contents(graph):
    """Everything in the database, in a form that can be compared."""
    nodes = graph.read("MATCH (n) RETURN labels(n), properties(n)")
    edges = graph.read("MATCH (a)-[r]->(b) RETURN a.uri, type(r), b.uri, properties(r)")
    return sorted(
        json.dumps(record.values(), sort_keys=True, default=str) for record in nodes + edges
    )


class LocalSite:
    """Serves a folder on loopback. A path that starts with /cut/ stops halfway."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.requests = folder, []
        site = self

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self):
                site.requests.append(self.path)
                self.cut, self.path = self.path.startswith("/cut/"), self.path.removeprefix("/cut")
                super().do_GET()

            def copyfile(self, source, output):
                data = source.read()
                output.write(data[: len(data) // 2] if self.cut else data)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
