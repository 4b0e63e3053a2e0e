// Forget the loads that are gone. One that is gone in part gets another digest, so that no model
// takes it for the whole. Parameters: loads (maps of digest and the datasets that are left)
UNWIND $loads AS load
MATCH (l:KbcLoad {digest: load.digest}), (schema:KbcSchema)
FOREACH (_ IN CASE WHEN l.datasets IS NULL THEN [1] END | SET schema.held_conceptnet = true)
SET l.datasets = load.datasets, l.digest = 'part of ' + l.digest
WITH l WHERE l.datasets = []
DELETE l
