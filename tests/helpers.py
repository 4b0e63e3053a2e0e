import json
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import kbcomplete
from kbcomplete import Triple
from kbcomplete.graph import runs
from kbcomplete.graph.importing.assertion_lines import assertion_line
from kbcomplete.settings import ModelSettings

ROOT = Path(__file__).parents[1]
KBC = str(Path(sys.executable).with_name("kbc"))
SMALL_JUDGE = "HuggingFaceTB/SmolLM2-135M-Instruct"

BANJO, CELLO, BACKWARDS, NEAR, KAZOO = QUEUE = [
    Triple("banjo", "UsedFor", "music"),
    Triple("cello", "IsA", "instrument"),
    Triple("shed", "AtLocation", "rake"),
    Triple("pear", "LocatedNear", "violin"),
    Triple("kazoo", "IsA", "instrument"),
]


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


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def read(folder, content, name="corpus.jsonl", **fields):
    """The id and the sentences of each document."""
    return [one[:2] for one in kbcomplete.Corpus(write(folder / name, content), **fields)]


def row(relation, start, end, **details):
    return f"/a/[]\t/r/{relation}\t{start}\t{end}\t{json.dumps({'weight': 1.0} | details)}\n"


def load_triples(graph, folder, triples):
    text = "".join(assertion_line(kbcomplete.Triple(*triple), {}) for triple in triples)
    return kbcomplete.load_conceptnet(graph, write(folder / "triples.csv", text))


def add_candidates(graph, triples, run="run1", evidence="=1+1 [bold]{}s and {}\x1b[31m <i>é"):
    """Their confidences fall from 0.95 in steps of 0.1, and start again after ten."""
    runs.record_run(graph, run, {"files": ["a.txt"], "model": "model1"}, "corpus1", b"")
    runs.propose_concepts(graph, [end for one in triples for end in (one.head, one.tail)])
    edges = []
    for place, one in enumerate(triples):
        confidence, sentence = 0.95 - place % 10 / 10, evidence.format(one.head, one.tail)
        edges.append(runs.Edge(one, confidence, confidence, 1, 1, [], [sentence], []))
    for are_new in (True, False):
        runs.write_edges(graph, edges, run, are_new=are_new)


def set_status(graph, triple, status):
    graph.write(
        "MATCH ()-[c:CANDIDATE {key: $key}]->() SET c.status = $to", key=triple.key, to=status
    )


def statuses(graph):
    return {one.triple: one.status for one in kbcomplete.list_candidates(graph, status="all")}


def decided(graph):
    """The statuses that are not pending, once they are seen to agree with edges and history."""
    found = {triple: status for triple, status in statuses(graph).items() if status != "pending"}
    standing = {
        Triple(one.head, one.relation, one.tail): one.status
        for one in reversed(kbcomplete.history(graph))
        if not one.undone_by
    }
    assert found == {triple: status for triple, status in standing.items() if status != "pending"}
    mined = graph.read("MATCH (a)-[r {mined: true}]->(b) RETURN a.name, type(r), b.name")
    assert sorted(map(tuple, mined)) == sorted(one for one in found if found[one] == "accepted")
    return found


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
        #: A status and headers to give in place of any file.
        self.answer = None
        site = self

        class Handler(SimpleHTTPRequestHandler):
            def send_head(self):
                if not site.answer:
                    return super().send_head()
                self.send_response(site.answer[0])
                for name, value in site.answer[1].items():
                    self.send_header(name, value)
                return self.end_headers()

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


def inputs_for(graph, corpus=None, **settings):
    """What the graph model reads, on the CPU."""
    from kbcomplete.features.inputs import graph_inputs, with_corpus  # it loads torch

    inputs = graph_inputs(graph, ModelSettings(**settings), "cpu")
    return inputs if corpus is None else with_corpus(inputs, kbcomplete.Corpus(corpus))
