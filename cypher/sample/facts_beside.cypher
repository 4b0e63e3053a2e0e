// List the facts between two concepts, and under one relation the three heaviest facts from the
// head and the three heaviest to the tail.
// Parameters: head, tail (URIs); relation
MATCH (head:Concept {uri: $head}), (tail:Concept {uri: $tail})
CALL (head, tail) {
  MATCH (head)-[fact:!CANDIDATE]-(tail)
  RETURN fact
  UNION
  MATCH (head)-[fact]->(other:Concept) WHERE type(fact) = $relation AND other.uri STARTS WITH '/c/en/'
  RETURN fact ORDER BY fact.weight DESC, endNode(fact).id LIMIT 3
  UNION
  MATCH (other:Concept)-[fact]->(tail) WHERE type(fact) = $relation AND other.uri STARTS WITH '/c/en/'
  RETURN fact ORDER BY fact.weight DESC, startNode(fact).id LIMIT 3
}
RETURN startNode(fact).name AS head, type(fact) AS relation, endNode(fact).name AS tail
