// Show a candidate and two-fact paths between its ends, rarest middle first. Parameters: key
MATCH (head)-[candidate:CANDIDATE {key: $key}]->(tail)
OPTIONAL MATCH path = (head)-[:!CANDIDATE]-(middle:Concept)-[:!CANDIDATE]-(tail)
RETURN head, candidate, tail, path
ORDER BY COUNT { (middle)--() }
LIMIT 10
