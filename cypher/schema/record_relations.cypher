// Record the relations that a graph has beyond ConceptNet's.
// Parameters: relations (maps of number, name, wording, symmetric, typed)
UNWIND $relations AS relation
MERGE (r:KbcRelation {name: relation.name})
ON CREATE SET r += relation
