// Add facts of one relation; put its name in place of RELATION.
// Parameters: details (maps of properties); parallel lists: heads, tails, places (among details)
UNWIND range(0, size($heads) - 1) AS i
MATCH (head:Concept {id: $heads[i]})
MATCH (tail:Concept {id: $tails[i]})
MERGE (head)-[fact:RELATION]->(tail)
// A mined fact that a file has is the file's from now on, and no undo removes it.
REMOVE fact.mined, fact.key
SET fact += $details[$places[i]]
