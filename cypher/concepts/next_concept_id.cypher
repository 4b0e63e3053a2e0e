// One more than the highest concept id
RETURN coalesce(COLLECT { MATCH (c:Concept) WHERE c.id >= 0 RETURN c.id ORDER BY c.id DESC LIMIT 1 }[0] + 1, 0) AS id
