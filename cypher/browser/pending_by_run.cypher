// Pending of a run
WITH "last" AS typed
WITH typed, COLLECT {
  MATCH (run:KbcRun) WHERE toLower(trim(typed)) = 'last' OR run.id STARTS WITH toLower(trim(typed))
  RETURN run.id ORDER BY coalesce(run.repeated, run.started) DESC
}[0] AS id
OPTIONAL MATCH (head:Concept)-[candidate:CANDIDATE {status: 'pending'}]->(tail:Concept)
WHERE id = candidate.run OR id IN candidate.later_runs
WITH typed, head, candidate, tail ORDER BY candidate.confidence DESC, candidate.key LIMIT 3
RETURN CASE WHEN candidate IS NULL THEN 'No pending candidate is from the run ' + typed + '.' END AS note,
       head, candidate, tail
