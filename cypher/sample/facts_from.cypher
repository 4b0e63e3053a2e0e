// Return the facts whose head is one of some concepts, as columns.
// Parameters: ids; relations (a map from name to number); mined (whether to include the facts whose
// only source is an accepted candidate); audited (whether to include those that an audit accepted)
UNWIND $ids AS id
MATCH (:Concept {id: id})-[fact]->(tail:Concept)
WHERE ($mined OR fact.datasets IS NOT NULL OR coalesce(fact.dataset, '') <> '/d/kbcomplete')
  AND ($audited OR fact.audit IS NULL)
WITH id, tail, $relations[type(fact)] AS relation
WHERE relation IS NOT NULL
RETURN collect(id) AS heads, collect(relation) AS relations, collect(tail.id) AS tails
