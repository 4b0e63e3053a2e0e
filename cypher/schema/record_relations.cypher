// Record those of these relations that the graph lacks, numbered after all that it has.
// Parameters: relations (maps of name, wording, symmetric, typed); first (the lowest number)
MATCH (schema:KbcSchema)
SET schema.version = schema.version
WITH count(*) AS _
WITH $first + COUNT { (:KbcRelation) } AS next,
     [one IN $relations WHERE NOT EXISTS { (:KbcRelation {name: one.name}) }] AS lacking
UNWIND range(0, size(lacking) - 1) AS i
CREATE (r:KbcRelation {number: next + i})
SET r += lacking[i]
