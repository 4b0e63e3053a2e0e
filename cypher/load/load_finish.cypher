// Record that a file is loaded whole. Parameters: digest
MATCH (l:KbcLoad {digest: $digest})
SET l.finished = true
REMOVE l.step
