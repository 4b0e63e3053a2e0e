// Update the scores and evidence of pending candidates. A decided one stays as it is.
// Parameters: run; proposes (whether the run proposes them too); most_evidence; parallel lists:
// keys, confidences, scores, verdicts, stated_estimates, scored_on, supports, corpora, evidence,
// sources, paths (null where the run's corpus says nothing of the pair)
// The first write locks the schema node, as reviewers could otherwise deadlock with this query.
MATCH (schema:KbcSchema)
SET schema.version = schema.version
WITH count(*) AS _
UNWIND range(0, size($keys) - 1) AS i
MATCH ()-[c:CANDIDATE {key: $keys[i]}]->()
// Setting a property takes the edge's write lock before its status is read.
SET c.relation = c.relation
WITH c, i, coalesce(c.evidence, []) AS evidence, coalesce(c.later_runs, []) AS later_runs
WHERE c.status = 'pending'
WITH c, i, evidence, later_runs, coalesce(c.scored_by, c.run) AS scored_by,
     $run IN [c.run] + later_runs AS has_proposed
// A score that another run gave is kept, so that withdrawing this run brings it back.
FOREACH (_ IN CASE WHEN $run <> scored_by AND $scores[i] <> c.score THEN [1] END |
  SET c += {
    scored_by: $run,
    earlier_runs: coalesce(c.earlier_runs, []) + scored_by,
    earlier_scores: coalesce(c.earlier_scores, []) + c.score,
    earlier_confidences: coalesce(c.earlier_confidences, []) + c.confidence,
    earlier_scored_on: coalesce(c.earlier_scored_on, []) + c.scored_on
  })
FOREACH (_ IN CASE WHEN $proposes AND NOT has_proposed THEN [1] END | SET c.later_runs = later_runs + $run)
FOREACH (_ IN CASE WHEN NOT ($proposes OR has_proposed OR $paths[i] IS NULL
                            OR $run IN coalesce(c.evidence_runs, [])) THEN [1] END |
  SET c.evidence_runs = coalesce(c.evidence_runs, []) + $run)
// Each text is paired with its source, which is 'null' for one that was stored without.
WITH c, i, [n IN range(0, size(evidence) - 1) | [evidence[n], coalesce(c.sources[n], 'null')]] AS old,
     [n IN range(0, size($evidence[i]) - 1) | [$evidence[i][n], coalesce($sources[i][n], 'null')]] AS new,
     evidence, c.stated_estimate IS NULL AND $stated_estimates[i] IS NOT NULL AS is_now_stated
// The first evidence of a stated candidate must be a text that states it.
WITH c, i, is_now_stated, CASE WHEN is_now_stated THEN new + [one IN old WHERE NOT one[0] IN $evidence[i]]
                ELSE old + [one IN new WHERE NOT one[0] IN evidence] END[..$most_evidence] AS quotes
SET c += {
  basis: CASE WHEN is_now_stated THEN 'stated' ELSE coalesce(c.basis, 'inferred') END,
  stated_estimate: coalesce($stated_estimates[i], c.stated_estimate),
  confidence: $confidences[i], score: $scores[i], verdict: $verdicts[i], scored_on: $scored_on[i],
  support: $supports[i], corpora: $corpora[i], paths: coalesce($paths[i], c.paths),
  evidence: [one IN quotes | one[0]], sources: [one IN quotes | one[1]]
}
