// The facts that lead from some concepts, as columns. Parameters: ids; relations (type to number)
UNWIND $ids AS id
MATCH (:Concept {id: id})-[fact]->(tail:Concept)
WITH id, tail, $relations[type(fact)] AS relation
WHERE relation IS NOT NULL
RETURN collect(id) AS heads, collect(relation) AS relations, collect(tail.id) AS tails
