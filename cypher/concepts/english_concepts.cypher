// Return the id and URI of every English concept, as columns.
MATCH (c:Concept)
WHERE c.uri STARTS WITH '/c/en/'
RETURN collect(c.id) AS ids, collect(c.uri) AS uris
