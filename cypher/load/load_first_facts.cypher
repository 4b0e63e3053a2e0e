// As load_facts, into a graph that had no facts. More parameters: digest, step
MATCH (load:KbcLoad {digest: $digest})
SET load.finished = load.finished
WITH load WHERE coalesce(load.step, '') <> $step
SET load.step = $step
WITH count(*) AS is_new WHERE is_new > 0
UNWIND range(0, size($heads) - 1) AS i
MATCH (head:Concept {id: $heads[i]})
MATCH (tail:Concept {id: $tails[i]})
CREATE (head)-[fact:RELATION]->(tail)
SET fact = $details[$places[i]]
