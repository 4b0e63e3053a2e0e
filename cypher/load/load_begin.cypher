// Record that a file is being loaded. Parameters: digest; source; datasets (null unless it is a table)
MERGE (l:KbcLoad {digest: $digest})
ON CREATE SET l.source = $source, l.finished = false
SET l.datasets = $datasets
