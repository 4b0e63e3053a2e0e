// Add facts of one relation; put its name in place of RELATION.
// Parameters, parallel lists: heads, tails, weights, datasets, licenses, sources
UNWIND range(0, size($heads) - 1) AS i
MATCH (head:Concept {id: $heads[i]})
MATCH (tail:Concept {id: $tails[i]})
MERGE (head)-[fact:RELATION]->(tail)
// A mined fact that a file has is the file's from now on, and no undo removes it.
REMOVE fact.mined, fact.key
SET fact.weight = $weights[i], fact.dataset = $datasets[i],
    fact.license = $licenses[i], fact.sources = $sources[i]
