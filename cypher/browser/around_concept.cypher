// Around a concept
WITH "living room" AS typed
WITH typed, [word IN split(replace(replace(toLower(typed), '/c/en/', ''), '_', ' '), ' ') WHERE word <> ''] AS words
// The name is tried as typed, without its articles, without its hyphens, and in the singular.
WITH typed, [kept IN [words, [word IN words WHERE NOT word IN ['a', 'an', 'the']]] |
  reduce(uri = '/c/en/' + kept[0], word IN kept[1..] | uri + '_' + word)] AS uris
WITH typed, uris + replace(uris[1], '-', '_') + [cut IN [1, 2] WHERE uris[1] ENDS WITH 's' | left(uris[1], size(uris[1]) - cut)] AS uris
WITH typed, COLLECT { UNWIND uris AS uri MATCH (named:Concept {uri: uri}) RETURN named }[0] AS concept
OPTIONAL CALL (concept) {
  MATCH (concept)-[edge:CANDIDATE {status: 'pending'}]-(other)
  RETURN edge, other ORDER BY edge.confidence DESC LIMIT 8
  UNION ALL
  MATCH (concept)-[edge:!CANDIDATE]-(other:Concept)
  RETURN edge, other ORDER BY edge.weight DESC, other.id LIMIT 7
}
RETURN CASE WHEN concept IS NULL THEN 'The graph has no concept ' + typed + '.' END AS note, concept, edge, other
