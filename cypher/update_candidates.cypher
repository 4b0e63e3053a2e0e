// Bring pending candidates up to date. A decided one stays as it is.
// Parameters: run (null if it does not propose them), most_evidence; parallel lists: keys,
// confidences, scores, scored_on, supports, corpora, evidence, paths
// This write waits for reviewers, who could otherwise deadlock with it.
MATCH (schema:KbcSchema)
SET schema.version = schema.version
WITH count(*) AS _
UNWIND range(0, size($keys) - 1) AS i
MATCH ()-[c:CANDIDATE {key: $keys[i]}]->()
// Setting a property takes the edge's write lock before its status is read.
SET c.relation = c.relation
WITH c, i, coalesce(c.evidence, []) AS evidence, coalesce(c.later_runs, []) AS later_runs
WHERE c.status = 'pending'
SET c += {
  confidence: $confidences[i], score: $scores[i], scored_on: $scored_on[i],
  caption: toString(round($confidences[i], 2)) + ' ' + c.relation,
  support: $supports[i], corpora: $corpora[i], paths: coalesce($paths[i], c.paths),
  evidence: (evidence + [text IN $evidence[i] WHERE NOT text IN evidence])[..$most_evidence],
  later_runs: CASE WHEN $run <> c.run AND NOT $run IN later_runs THEN later_runs + $run ELSE c.later_runs END
}
