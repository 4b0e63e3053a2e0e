// Change a relation that the graph has recorded. Parameters: name, wording, symmetric
MATCH (r:KbcRelation {name: $name})
SET r.wording = $wording, r.symmetric = $symmetric
