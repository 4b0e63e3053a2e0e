// Forget the loads that are gone. One that is gone in part gets another digest, so that no model
// takes it for the whole. Parameters: loads (maps of digest and the datasets that are left)
UNWIND $loads AS load
MATCH (l:KbcLoad {digest: load.digest})
SET l.datasets = load.datasets, l.digest = 'part of ' + l.digest
WITH l WHERE l.datasets = []
DELETE l
