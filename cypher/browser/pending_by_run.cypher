// Show the best pending candidates of a run. Parameters: run (its id)
MATCH (head:Concept)-[candidate:CANDIDATE {status: 'pending'}]->(tail:Concept)
WHERE $run = candidate.run OR $run IN candidate.later_runs
RETURN head, candidate, tail
ORDER BY candidate.confidence DESC
LIMIT 10
