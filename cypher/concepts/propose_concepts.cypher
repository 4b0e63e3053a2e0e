// Add those of these concepts that the graph lacks, for candidates to join.
// Parameters, parallel lists: uris, names
// The first write locks the schema node, so that two writers never choose the same ids.
MATCH (schema:KbcSchema)
SET schema.version = schema.version
WITH count(*) AS _
WITH coalesce(COLLECT { MATCH (c:Concept) WHERE c.id >= 0 RETURN c.id ORDER BY c.id DESC LIMIT 1 }[0] + 1, 0) AS first,
     [i IN range(0, size($uris) - 1) WHERE NOT EXISTS { (:Concept {uri: $uris[i]}) }] AS lacking
UNWIND range(0, size(lacking) - 1) AS n
CREATE (:Concept:Proposed {id: first + n, uri: $uris[lacking[n]], name: $names[lacking[n]]})
