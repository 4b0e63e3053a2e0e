// Merge facts of one relation into the graph. The caller replaces RELATION by the relation's name.
// Parameters: details (maps of properties); parallel lists: heads, tails, detail_indices (indices into
// details)
UNWIND range(0, size($heads) - 1) AS i
MATCH (head:Concept {id: $heads[i]})
MATCH (tail:Concept {id: $tails[i]})
MERGE (head)-[fact:RELATION]->(tail)
// A mined fact that the file also has becomes the file's fact, so no undo removes it.
WITH fact, $details[$detail_indices[i]] AS new, CASE WHEN fact.mined THEN {} ELSE properties(fact) END AS old
// An origin is a weight, a dataset and a licence. The fact keeps every one that it has been given.
WITH fact, new, old, reduce(origins = [], one IN [one IN [old, new] WHERE one.weight IS NOT NULL] | origins + [
  origin IN CASE
    WHEN one.weights IS NULL THEN [[one.weight, coalesce(one.dataset, ''), coalesce(one.license, '')]]
    ELSE [at IN range(0, size(one.weights) - 1) | [one.weights[at], one.datasets[at], one.licenses[at]]]
  END
  WHERE NOT origin IN origins
]) AS origins
// The first dataset stays the fact's own, and only a later file of that dataset updates the weight.
WITH fact, new, origins, coalesce(old.sources, []) AS sources, CASE
  WHEN old.weight IS NULL OR [old.dataset, old.license] = [new.dataset, new.license] THEN new ELSE old
END AS first, CASE WHEN size(origins) > 1 THEN origins END AS several
REMOVE fact.mined, fact.key, fact.audit
SET fact += {
  weight: first.weight, dataset: first.dataset, license: first.license,
  sources: nullIf(sources + [source IN coalesce(new.sources, []) WHERE NOT source IN sources], []),
  weights: [origin IN several | origin[0]], datasets: [origin IN several | origin[1]],
  licenses: [origin IN several | origin[2]]
}
