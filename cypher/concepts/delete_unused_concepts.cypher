// Delete those of these concepts that only a deleted candidate needed. Parameters: uris
UNWIND $uris AS uri
MATCH (concept:Concept:Proposed {uri: uri})
WHERE concept.external_id IS NULL AND NOT EXISTS { (concept)--() }
DELETE concept
