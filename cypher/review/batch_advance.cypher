// Record how many of a batch's items are done, and forget a batch that is whole.
// Parameters: id, done, total
MATCH (batch:KbcBatch {id: $id})
SET batch.done = $done
WITH batch WHERE $done >= $total
DELETE batch
