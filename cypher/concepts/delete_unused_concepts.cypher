// Delete those of these concepts that only a deleted candidate needed. Parameters: uris
UNWIND $uris AS uri
MATCH (concept:Concept:Proposed {uri: uri})
WHERE NOT EXISTS { (concept)--() }
DELETE concept
