// Record that a file is loaded completely. Parameters: digest
MATCH (l:KbcLoad {digest: $digest})
SET l.finished = true
REMOVE l.step
