// Return the names of the concepts that mining added, and that have no fact yet.
MATCH (c:Proposed:Concept)
RETURN collect(c.name) AS names
