// Record what a batch is going to do, or find the same request's interrupted batch. This does not
// lock the schema node, so a batch is on record even while it waits for other reviewers.
// Parameters: id, reviewer, request (a digest), undoes, items (as JSON)
MATCH (schema:KbcSchema)
MERGE (batch:KbcBatch {reviewer: $reviewer, request: $request})
FOREACH (_ IN CASE WHEN coalesce(batch.done, 0) = 0 THEN [1] END |
  SET batch.id = $id, batch.undoes = $undoes, batch.items = $items, batch.done = 0)
SET batch.after = coalesce(schema.revision, 0)
RETURN batch.id AS id, batch.done AS done, CASE WHEN batch.done > 0 THEN batch.items END AS items
