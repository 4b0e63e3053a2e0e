// Record a mining run. Parameters: id, properties
MERGE (run:KbcRun {id: $id})
ON CREATE SET run += $properties, run.started = datetime()
WITH run
// A run that is repeated after another one counts as the newest again.
WHERE EXISTS {
  MATCH (other:KbcRun)
  WHERE coalesce(other.repeated, other.started) > coalesce(run.repeated, run.started)
}
SET run.repeated = datetime()
