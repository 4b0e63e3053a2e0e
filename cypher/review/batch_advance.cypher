// Record how many of a batch's items are done, and delete the batch's node once all are.
// Parameters: id, done, total
MATCH (batch:KbcBatch {id: $id})
SET batch.done = $done
WITH batch WHERE $done >= $total
DELETE batch
