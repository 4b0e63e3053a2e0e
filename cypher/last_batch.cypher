// What `undo` takes back: a reviewer's last batch, statuses set by hand included. Parameters: reviewer
MATCH (last:KbcDecision)
WHERE last.revision > 0 AND last.reviewer IN [$reviewer, 'cypher'] AND last.undone IS NULL
WITH last ORDER BY last.revision DESC LIMIT 1
MATCH (decision:KbcDecision {batch: last.batch})
WHERE decision.undone IS NULL
RETURN decision {.key, .batch} AS undo
