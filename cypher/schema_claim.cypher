// Mark the database as kbc's. Parameters: version
MERGE (s:KbcSchema {name: 'kbcomplete'})
ON CREATE SET s.version = $version
