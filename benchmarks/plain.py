"""Implement the baselines: what a competent user would write with the driver, gzip and PyTorch."""

import gzip
import json
from collections import defaultdict

import neo4j
import torch
from torch import nn

from kbcomplete.relations import RELATIONS

BATCH = 10_000
LOAD = """
UNWIND $rows AS row
MERGE (head:Concept {uri: row.head}) ON CREATE SET head.name = row.head_name
MERGE (tail:Concept {uri: row.tail}) ON CREATE SET tail.name = row.tail_name
MERGE (head)-[fact:`%s`]->(tail) SET fact += row.details
"""
NEIGHBOURS = """
UNWIND $ids AS id
MATCH (n:Concept {id: id})
CALL (n) { MATCH (n)-[r:!CANDIDATE]-(m) RETURN r, m ORDER BY rand() LIMIT $cap }
RETURN id, type(r) AS relation, m.id AS neighbour
"""
WRITE = """
UNWIND $rows AS row
MATCH (head:Concept {uri: row.head}), (tail:Concept {uri: row.tail})
MERGE (head)-[c:CANDIDATE {key: row.properties.key}]->(tail) ON CREATE SET c += row.properties
"""


def driver_for(endpoint):
    return neo4j.GraphDatabase.driver(endpoint.uri, auth=(endpoint.username, endpoint.password))


def load(driver, file):
    """Load the English assertions of a ConceptNet file with batches of UNWIND and MERGE."""
    driver.execute_query("CREATE CONSTRAINT FOR (c:Concept) REQUIRE c.uri IS UNIQUE")
    driver.execute_query("CREATE INDEX FOR (c:Concept) ON (c.name)")
    waiting = defaultdict(list)
    with gzip.open(file, "rt", encoding="utf-8", newline="\n") as lines:
        for line in lines:
            _, relation, start, end, details = line.split("\t")
            if not (start.startswith("/c/en/") and end.startswith("/c/en/")):
                continue
            head, tail, details = start.split("/")[3], end.split("/")[3], json.loads(details)
            kept = {name: details[name] for name in ("weight", "dataset", "license")}
            kept["sources"] = [uri for source in details["sources"] for uri in source.values()]
            rows = waiting[relation[3:]]
            names = {"head_name": head.replace("_", " "), "tail_name": tail.replace("_", " ")}
            rows.append({"head": f"/c/en/{head}", "tail": f"/c/en/{tail}", "details": kept} | names)
            if len(rows) == BATCH:
                driver.execute_query(LOAD % relation[3:], rows=waiting.pop(relation[3:]))
    for relation, rows in waiting.items():
        driver.execute_query(LOAD % relation, rows=rows)


def sample(driver, ids, caps):
    """Sample a subgraph around `ids`, with one query a hop and `caps` neighbours a concept.

    Return the nodes' concept ids, and [3, edges]: the source node, target node and relation number.
    """
    node_of, edges, frontier = {concept: node for node, concept in enumerate(ids)}, [], ids
    for cap in caps:
        seen = len(node_of)
        for concept, relation, neighbour in driver.execute_query(
            NEIGHBOURS, ids=frontier, cap=cap
        ).records:
            source = node_of.setdefault(neighbour, len(node_of))
            edges.append((source, node_of[concept], RELATIONS.numbers[relation]))
        frontier = list(node_of)[seen:]
    return torch.tensor(list(node_of)), torch.tensor(edges).T


def write(driver, rows):
    for start in range(0, len(rows), BATCH):
        driver.execute_query(WRITE, rows=rows[start : start + BATCH])


class PaperModel(nn.Module):
    """Zou, Lu and Sun's layers at kbc's widths. No instance shares work with another."""

    def __init__(self, vector_size=384, size=192, context=64):
        super().__init__()
        self.lstm = nn.LSTM(vector_size, context // 2, batch_first=True, bidirectional=True)
        self.cnn = nn.Conv1d(context, context, 3, padding=2, dilation=2)
        self.gcn, self.importance = nn.Linear(vector_size, size), nn.Embedding(80, 1)
        self.gate, self.transform = nn.Linear(size, size), nn.Linear(size, size)
        self.output = nn.Linear(2 * (size + context), len(RELATIONS.numbers) + 1)

    def forward(self, vectors, tokens, positions, neighbours, types, owners):
        """Return the logits, [instances, relations + 1].

        `tokens` is [instances, length] and `positions` is [instances, 2]. `neighbours`, `types` and
        `owners` are [edges], where an edge's owner is one of the 2 * instances ends.
        """
        states, count = self.lstm(vectors[tokens])[0], len(tokens)
        window_positions = (
            positions[:, :, None] + torch.arange(-2, 3, device=tokens.device)
        ).clamp(0, tokens.shape[1] - 1)
        windows = states[torch.arange(count, device=tokens.device)[:, None, None], window_positions]
        context = self.cnn(windows.flatten(0, 1).mT).relu().amax(2)
        messages = self.gcn(vectors[neighbours]) * self.importance(types)
        known = (
            messages.new_zeros(2 * count, messages.shape[1]).index_add(0, owners, messages).relu()
        )
        gate = self.gate(known).sigmoid()
        known = gate * self.transform(known).relu() + (1 - gate) * known
        return self.output(torch.cat([known, context], dim=1).view(count, -1))


def each_ends_edges(ends, targets):
    """Return the indices of the edges into each node of `ends`, and the end that owns each.

    `targets` holds each edge's target node, and must be sorted.
    """
    bounds = torch.searchsorted(targets.contiguous(), torch.arange(int(ends.max()) + 2))
    counts = bounds.diff()[ends]
    owners = torch.repeat_interleave(counts)
    starts = counts.cumsum(0) - counts
    return bounds[ends][owners] + torch.arange(len(owners)) - starts[owners], owners


def step(model, optimiser, inputs):
    """Return the instances' probabilities or, given an optimiser, take one training step."""
    with torch.set_grad_enabled(optimiser is not None):
        logits = model(*inputs)
    if optimiser is None:
        return logits.softmax(1).cpu()
    optimiser.zero_grad()
    nn.functional.cross_entropy(logits, logits.new_zeros(len(logits), dtype=torch.long)).backward()
    return optimiser.step()
