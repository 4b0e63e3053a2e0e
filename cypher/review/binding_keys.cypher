// Return the keys of the candidates whose decisions put a fact into the graph or keep one out.
// Parameters: accepted (whether to include the first kind)
MATCH ()-[c:CANDIDATE]->()
WHERE c.recorded IS NOT NULL AND (c.removed OR ($accepted AND c.recorded = 'accepted'))
RETURN collect(c.key) AS keys
