// List the mining runs, newest first, with their numbers of candidates by status.
CALL () {
  MATCH ()-[c:CANDIDATE]->()
  UNWIND [c.run] + coalesce(c.later_runs, []) AS id
  WITH id, c.status AS status, count(*) AS number
  RETURN collect([id, status, number]) AS counts
}
MATCH (run:KbcRun)
WITH run, [status IN ['pending', 'accepted', 'rejected'] |
  coalesce([row IN counts WHERE row[..2] = [run.id, status] | row[2]][0], 0)] AS numbers
ORDER BY coalesce(run.repeated, run.started) DESC
RETURN run.id AS id, left(toString(run.started), 19) + 'Z' AS started, run.model AS model,
       numbers[0] AS pending, numbers[1] AS accepted, numbers[2] AS rejected, run.files AS files
