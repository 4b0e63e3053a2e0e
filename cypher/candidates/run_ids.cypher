// List the ids of the mining runs, newest first.
MATCH (run:KbcRun)
RETURN run.id AS id
ORDER BY coalesce(run.repeated, run.started) DESC
