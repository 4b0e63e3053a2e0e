// Of the concepts with an id in a range, delete those without any edge, and label those that have
// only candidates as Proposed. One that a table of names gave no fact stays while there are tables.
// Parameters: first, last, has_tables
MATCH (schema:KbcSchema)
SET schema.version = schema.version
WITH count(*) AS _
MATCH (c:Concept) WHERE $first <= c.id <= $last
WITH c, COUNT { (c)--() } AS edges
WHERE edges = COUNT { (c)-[:CANDIDATE]-() }
FOREACH (_ IN CASE WHEN edges > 0 THEN [1] END | SET c:Proposed)
FOREACH (_ IN CASE WHEN edges = 0 AND NOT (c:Proposed AND $has_tables) THEN [1] END | DELETE c)
