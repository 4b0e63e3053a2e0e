// The ids of the mining runs, the last first
MATCH (run:KbcRun)
RETURN run.id AS id
ORDER BY coalesce(run.repeated, run.started) DESC
