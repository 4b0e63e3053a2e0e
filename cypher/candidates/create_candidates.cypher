// Create pending candidates. With `careful`, keys that exist already are skipped.
// Parameters: run, careful; basis (null unless all have the same); ends (URIs); parallel lists: keys, heads and tails (indices into ends),
// relations, confidences, scores, verdicts, stated_estimates, scored_on, supports, corpora,
// evidence, sources, paths
// The first write locks the schema node, as reviewers could otherwise deadlock with this query.
MATCH (schema:KbcSchema)
SET schema.version = schema.version
WITH COLLECT { UNWIND $ends AS uri OPTIONAL MATCH (end:Concept {uri: uri}) RETURN end } AS ends
UNWIND [i IN range(0, size($keys) - 1) WHERE
  CASE WHEN $careful THEN NOT EXISTS { ()-[:CANDIDATE {key: $keys[i]}]->() } ELSE true END] AS i
WITH i, ends[$heads[i]] AS head, ends[$tails[i]] AS tail
CREATE (head)-[:CANDIDATE {
  key: $keys[i], relation: $relations[i], status: 'pending', run: $run,
  confidence: $confidences[i], score: $scores[i], verdict: $verdicts[i], scored_on: $scored_on[i],
  basis: coalesce($basis, CASE WHEN $stated_estimates[i] IS NULL THEN 'inferred' ELSE 'stated' END),
  stated_estimate: $stated_estimates[i], sources: $sources[i],
  support: $supports[i], corpora: $corpora[i], paths: $paths[i], evidence: $evidence[i]
}]->(tail)
