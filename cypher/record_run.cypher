// Record a mining run. Parameters: id, properties
MERGE (run:KbcRun {id: $id})
ON CREATE SET run += $properties, run.started = datetime()
