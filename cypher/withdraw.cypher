// Withdraw a run's pending candidates. One that another run also proposed stays as that run's.
// Parameters: run
MATCH (schema:KbcSchema)
SET schema.version = schema.version
WITH count(*) AS _
CALL () {
  MATCH ()-[c:CANDIDATE {status: 'pending'}]->()
  WHERE $run = c.run OR $run IN c.later_runs
  // The edge's write lock, before its status is read again.
  SET c.status = c.status
  WITH c, [id IN [c.run] + coalesce(c.later_runs, []) WHERE id <> $run] AS others
  WHERE c.status = 'pending' AND c.recorded IS NULL
  SET c.run = others[0], c.later_runs = nullIf(others[1..], [])
  WITH c WHERE others = []
  DELETE c
  RETURN count(*) AS withdrawn
}
CALL () {
  MATCH (concept:Proposed:Concept)
  WHERE NOT EXISTS { (concept)--() }
  DELETE concept
}
RETURN withdrawn
