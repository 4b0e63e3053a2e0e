// Mark the database as kbc's. Parameters: version
MERGE (s:KbcSchema {name: 'kbcomplete'})
SET s.version = $version
