// Return the highest concept id plus one, or 0 if there is no concept.
RETURN coalesce(COLLECT { MATCH (c:Concept) WHERE c.id >= 0 RETURN c.id ORDER BY c.id DESC LIMIT 1 }[0] + 1, 0) AS id
