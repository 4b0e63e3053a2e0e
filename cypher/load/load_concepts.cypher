// Add concepts that the graph lacks.
// Parameters: digest; step (the batch's id, so that a retry does nothing); parallel lists: ids,
// uris, names
MATCH (load:KbcLoad {digest: $digest})
SET load.finished = load.finished
WITH load WHERE coalesce(load.step, '') <> $step
SET load.step = $step
WITH count(*) AS is_new WHERE is_new > 0
UNWIND range(0, size($ids) - 1) AS i
CREATE (:Concept {id: $ids[i], uri: $uris[i], name: $names[i]})
