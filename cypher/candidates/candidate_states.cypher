// Return the triple, status, scores and support of every candidate, as columns.
CALL () { MATCH (run:KbcRun {network: 'paper'}) RETURN collect(run.id) AS paper_runs }
MATCH (head:Concept)-[c:CANDIDATE]->(tail:Concept)
// Three kinds of decision are not feedback on the model: one on a fact that it did not propose; a
// decision that selected candidates by their confidence, as an audit does; and `redundant`.
WITH head, c, tail, coalesce(coalesce(c.scored_by, c.run) IN paper_runs, false) AS by_paper,
     coalesce(c.recorded = c.status, false) AND c.status <> 'redundant' AND c.corrects IS NULL
     AND c.by_hand IS NULL AND NOT coalesce(COLLECT {
  MATCH (d:KbcDecision {key: c.key}) WHERE d.undone IS NULL
  RETURN d.by_confidence ORDER BY d.revision DESC LIMIT 1
}[0], false) AS is_feedback
RETURN collect(head.name) AS heads, collect(c.relation) AS relations, collect(tail.name) AS tails,
       collect(coalesce(c.status, 'pending')) AS statuses, collect(is_feedback) AS is_feedback,
       collect(coalesce(c.confidence, 0.0)) AS confidences,
       collect(coalesce(c.score, c.confidence, 0.0)) AS scores,
       collect(coalesce(c.scored_on, c.support, 0)) AS scored_on,
       collect(coalesce(c.support, 0)) AS supports, collect(coalesce(c.corpora, [])) AS corpora,
       collect(by_paper) AS by_paper, collect(coalesce(c.verdict, NaN)) AS verdicts,
       collect(coalesce(c.stated_estimate, NaN)) AS stated_estimates
