// Give concepts the ids and descriptions that a user's files have for them.
// Parameters, parallel lists: uris, external_ids, descriptions (null to leave one as it is)
UNWIND range(0, size($uris) - 1) AS i
MATCH (c:Concept {uri: $uris[i]})
SET c.external_id = coalesce($external_ids[i], c.external_id),
    c.description = coalesce($descriptions[i], c.description)
