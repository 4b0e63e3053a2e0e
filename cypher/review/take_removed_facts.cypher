// Delete the nodes that keep a candidate's removed facts, and return them, the oldest first.
// Parameters: key
MATCH (kept:KbcRemovedFact {key: $key})
WITH kept, properties(kept) AS fact ORDER BY kept.at
DELETE kept
RETURN fact
