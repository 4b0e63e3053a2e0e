// Return how many of an interrupted batch's items are done, or null if all are. Parameters: id
OPTIONAL MATCH (batch:KbcBatch {id: $id})
// This write waits for a transaction of the batch that is just being committed.
SET batch.id = batch.id
RETURN batch.done AS done
