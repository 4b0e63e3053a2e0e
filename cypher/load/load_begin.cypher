// Record that a file is being loaded. Parameters: digest, source
MERGE (l:KbcLoad {digest: $digest})
ON CREATE SET l.source = $source, l.finished = false
