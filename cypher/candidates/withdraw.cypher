// Withdraw a run's pending candidates. One that another run also proposed stays as that run's.
// Parameters: run
MATCH (schema:KbcSchema)
SET schema.version = schema.version
WITH count(*) AS _
CALL () {
  MATCH ()-[c:CANDIDATE {status: 'pending'}]->()
  WHERE $run = c.run OR $run IN c.later_runs
  // Setting a property takes the edge's write lock before its status is read again.
  SET c.status = c.status
  WITH c, [id IN [c.run] + coalesce(c.later_runs, []) WHERE id <> $run] AS others
  WHERE c.status = 'pending' AND c.recorded IS NULL
  // The evidence stays, so the run's corpus keeps its credit.
  SET c.scored_by = coalesce(c.scored_by, c.run), c.evidence_runs = coalesce(c.evidence_runs, []) + $run
  SET c.run = others[0], c.later_runs = nullIf(others[1..], [])
  WITH c WHERE others = []
  DELETE c
  RETURN count(*) AS withdrawn
}
// Where the run replaced a score, restore the last score that another run gave.
CALL () {
  MATCH ()-[c:CANDIDATE {status: 'pending'}]->()
  WHERE c.earlier_runs IS NOT NULL
  WITH c, c.earlier_runs + c.scored_by AS runs, c.earlier_scores + c.score AS scores,
       c.earlier_confidences + c.confidence AS confidences, c.earlier_scored_on + c.scored_on AS supports
  WITH c, runs, scores, confidences, supports, [i IN range(0, size(runs) - 1) WHERE runs[i] <> $run] AS kept
  WHERE 0 < size(kept) < size(runs)
  WITH c, runs, scores, confidences, supports, kept[-1] AS last, nullIf(kept[..-1], []) AS earlier
  SET c += {
    scored_by: runs[last], score: scores[last], confidence: confidences[last], scored_on: supports[last],
    earlier_runs: [i IN earlier | runs[i]], earlier_scores: [i IN earlier | scores[i]],
    earlier_confidences: [i IN earlier | confidences[i]], earlier_scored_on: [i IN earlier | supports[i]]
  }
}
CALL () {
  MATCH (concept:Proposed:Concept)
  WHERE concept.external_id IS NULL AND NOT EXISTS { (concept)--() }
  DELETE concept
}
RETURN withdrawn
