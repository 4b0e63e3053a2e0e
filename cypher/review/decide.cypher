// Decide on candidates, or take decisions back. Every way of reviewing runs this, and then
// drop_facts, make_facts and settle_ends in the same transaction.
// Parameters: given, a map of
//   verdicts: maps of key and status; optionally was, note, by_confidence, audit, correction, again,
//     removes
//   undo: maps of key and batch. With no key, the rest of that interrupted batch is dropped
//   reviewer; batch: an id, so that a retry changes nothing
// Planning takes a second, so the plan is kept, and hints make it right at any size. Neo4j would
// plan again for each length of a list or a name that is a parameter of its own.
CYPHER replan=skip
WITH $given.verdicts AS verdicts, $given.undo AS undo, $given.reviewer AS reviewer, $given.batch AS batch
// This write locks the schema node, so reviewers take turns.
MATCH (schema:KbcSchema)
SET schema.revision = coalesce(schema.revision, 0) + 1
WITH verdicts, undo, reviewer, batch, schema.revision AS revision

// 1. Write the history. A verdict that agrees with the status is recorded if it brings a new note.
CALL (undo) {
  UNWIND [wanted IN undo WHERE wanted.key IS NULL] AS wanted
  MATCH (interrupted:KbcBatch {id: wanted.batch})
  DELETE interrupted
}
CALL (verdicts, undo, reviewer, batch, revision) {
  UNWIND verdicts AS verdict
  MATCH (head)-[c:CANDIDATE {key: verdict.key}]->(tail) USING INDEX c:CANDIDATE(key)
  SET c.status = coalesce(c.status, 'pending')
  WITH verdict, head, c, tail,
       c.status IN [coalesce(verdict.was, 'pending'), verdict.status]
       AND CASE
         WHEN c.status <> verdict.status OR c.status <> coalesce(c.recorded, 'pending') THEN true
         WHEN verdict.again THEN true
         WHEN verdict.note IS NULL THEN false
         ELSE NOT verdict.note IN COLLECT {
           MATCH (earlier:KbcDecision {key: verdict.key}) USING INDEX earlier:KbcDecision(key)
           WHERE earlier.undone IS NULL AND earlier.status = verdict.status AND earlier.note IS NOT NULL
           RETURN earlier.note
         }
       END AS applies
  FOREACH (_ IN CASE WHEN applies THEN [1] END |
    CREATE (:KbcDecision {
      key: c.key, head: head.name, relation: c.relation, tail: tail.name, status: verdict.status,
      reviewer: reviewer, at: datetime(), note: verdict.note, by_confidence: verdict.by_confidence,
      audit: verdict.audit, correction: verdict.correction, removes: verdict.removes,
      batch: batch, revision: revision
    }))
  RETURN head, c, tail, applies
  UNION ALL
  UNWIND undo AS wanted
  CALL (wanted, batch) {
    MATCH (decision:KbcDecision {key: wanted.key}) USING INDEX decision:KbcDecision(key)
    WHERE coalesce(decision.undone, batch) = batch AND decision.batch = wanted.batch
    RETURN decision
  }
  SET decision.undone = batch, decision.undone_by = reviewer, decision.undone_at = datetime()
  WITH DISTINCT decision.key AS key
  MATCH (head)-[c:CANDIDATE {key: key}]->(tail) USING INDEX c:CANDIDATE(key)
  // A status that was set by hand and is not in the history yet is left as it is.
  RETURN head, c, tail, c.status = coalesce(c.recorded, 'pending') AS applies
}

// 2. Give each candidate the status of its last decision that is not undone.
CALL (c) {
  OPTIONAL MATCH (decision:KbcDecision {key: c.key}) USING INDEX decision:KbcDecision(key)
  WHERE decision.undone IS NULL
  RETURN decision ORDER BY decision.revision DESC LIMIT 1
}
WITH head, c, tail, applies, batch, decision, coalesce(decision.status, 'pending') AS status, COLLECT {
  // A removal holds until the fact is accepted again.
  MATCH (binding:KbcDecision {key: c.key}) USING INDEX binding:KbcDecision(key)
  WHERE binding.undone IS NULL AND (binding.removes OR binding.status = 'accepted')
  RETURN binding.removes ORDER BY binding.revision DESC LIMIT 1
}[0] AS removed
FOREACH (_ IN CASE WHEN applies THEN [1] END |
  SET c.status = status, c.recorded = nullIf(status, 'pending'), c.removed = removed)
RETURN c.key AS key, head.name AS head, c.relation AS relation, tail.name AS tail,
       // A candidate that only held an `add` or a `remove` is deleted once that is undone.
       CASE WHEN c.by_hand AND c.status = 'pending' THEN 'reverted' ELSE c.status END AS status,
       decision.reviewer AS reviewer, left(toString(decision.at), 19) + 'Z' AS at,
       coalesce(decision.batch = batch, false) AS ours, applies
