// List the decisions to undo for a reviewer's last batch, even one that was interrupted before its
// first decision. Parameters: reviewer; batch (the id of another batch to list, or null)
CALL () {
  CALL () {
    MATCH (last:KbcDecision)
    WHERE last.revision > 0 AND last.reviewer = $reviewer AND last.undone IS NULL
    RETURN last.batch AS id, last.revision AS revision ORDER BY revision DESC LIMIT 1
    UNION ALL
    MATCH (interrupted:KbcBatch {reviewer: $reviewer, undoes: false})
    RETURN interrupted.id AS id, interrupted.after + 0.5 AS revision
  }
  WITH id ORDER BY revision DESC
  RETURN coalesce($batch, collect(id)[0]) AS chosen
}
CALL (chosen) {
  MATCH (decision:KbcDecision {batch: chosen})
  WHERE decision.undone IS NULL
  RETURN decision.key AS key
  UNION
  MATCH (:KbcBatch {id: chosen})
  RETURN null AS key
}
RETURN {key: key, batch: chosen} AS undo
