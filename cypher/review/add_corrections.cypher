// Add a candidate for each corrected fact, with the evidence of the wrong candidate that it
// replaces.
// Parameters: corrections (maps of corrects, key, relation, and the URIs head and tail)
UNWIND $corrections AS correction
MATCH (one)-[wrong:CANDIDATE {key: correction.corrects}]->(other)
MATCH (head:Concept {uri: correction.head}), (tail:Concept {uri: correction.tail})
WITH correction, wrong, head, tail, head IN [one, other] AND tail IN [one, other] AS same_pair
// A correction between other concepts cannot be found by its pair later, so its key is noted.
FOREACH (_ IN CASE WHEN NOT (same_pair OR correction.key IN coalesce(wrong.corrected_to, [])) THEN [1] END |
  SET wrong.corrected_to = coalesce(wrong.corrected_to, []) + correction.key)
MERGE (head)-[c:CANDIDATE {key: correction.key}]->(tail)
ON CREATE SET c += wrong {.confidence, .support, .evidence, .sources, .run, .scored_by},
              c.paths = CASE WHEN same_pair THEN wrong.paths END,
              c.evidence_runs = coalesce(wrong.later_runs, []) + coalesce(wrong.evidence_runs, []),
              c.relation = correction.relation, c.status = 'pending', c.corrects = wrong.key
