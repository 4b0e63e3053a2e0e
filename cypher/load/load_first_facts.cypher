// Create facts of one relation in a graph that had no facts, and so needs no MERGE.
// Parameters: those of load_facts, digest, and step (the batch's id, so that a retry does nothing)
MATCH (load:KbcLoad {digest: $digest})
SET load.finished = load.finished
WITH load WHERE coalesce(load.step, '') <> $step
SET load.step = $step
WITH count(*) AS is_new WHERE is_new > 0
UNWIND range(0, size($heads) - 1) AS i
MATCH (head:Concept {id: $heads[i]})
MATCH (tail:Concept {id: $tails[i]})
CREATE (head)-[fact:RELATION]->(tail)
SET fact = $details[$detail_indices[i]]
