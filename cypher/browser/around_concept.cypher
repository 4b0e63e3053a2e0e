// Show a concept's pending candidates and its heaviest facts. Parameters: concept (its name)
WITH '/c/en/' + replace(toLower(trim($concept)), ' ', '_') AS uri
MATCH (concept:Concept) WHERE concept.uri IN [uri, replace(uri, '-', '_')]
CALL (concept) {
  MATCH (concept)-[edge:CANDIDATE {status: 'pending'}]-(other)
  RETURN edge, other ORDER BY edge.confidence DESC LIMIT 10
  UNION ALL
  MATCH (concept)-[edge:!CANDIDATE]-(other:Concept)
  RETURN edge, other ORDER BY edge.weight DESC, other.id LIMIT 8
}
RETURN concept, edge, other
