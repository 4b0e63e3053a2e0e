// List the facts between any forms of two concepts, and under one relation the three heaviest facts
// from the head's forms and the three heaviest to the tail's.
// Parameters: heads, tails (URIs); relation
WITH COLLECT { UNWIND $heads AS uri MATCH (form:Concept {uri: uri}) RETURN form } AS heads,
     COLLECT { UNWIND $tails AS uri MATCH (form:Concept {uri: uri}) RETURN form } AS tails
CALL (heads, tails) {
  UNWIND heads AS head UNWIND tails AS tail
  MATCH (head)-[fact:!CANDIDATE]-(tail)
  RETURN fact LIMIT 6
  UNION
  UNWIND heads AS head
  MATCH (head)-[fact]->(other:Concept) WHERE type(fact) = $relation AND other.uri STARTS WITH '/c/en/'
  RETURN fact ORDER BY fact.weight DESC, endNode(fact).id LIMIT 3
  UNION
  UNWIND tails AS tail
  MATCH (other:Concept)-[fact]->(tail) WHERE type(fact) = $relation AND other.uri STARTS WITH '/c/en/'
  RETURN fact ORDER BY fact.weight DESC, startNode(fact).id LIMIT 3
}
RETURN startNode(fact).name AS head, type(fact) AS relation, endNode(fact).name AS tail
