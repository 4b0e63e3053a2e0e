// Add the concepts that only candidates need. Parameters, parallel lists: ids, uris, names
UNWIND range(0, size($ids) - 1) AS i
MERGE (c:Concept {uri: $uris[i]})
ON CREATE SET c:Proposed, c.id = $ids[i], c.name = $names[i]
