// Return the ids of those of the given concepts that exist. Parameters: uris
UNWIND $uris AS uri
MATCH (c:Concept {uri: uri})
RETURN collect(uri) AS uris, collect(c.id) AS ids
