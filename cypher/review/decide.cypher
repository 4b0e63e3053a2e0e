// Decide on candidates, or take decisions back. Every way of reviewing runs this.
// Parameters: given, a map of
//   verdicts: maps of key and status; optionally was, note, by_confidence, audit, correction, again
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
      audit: verdict.audit, correction: verdict.correction, batch: batch, revision: revision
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
WITH head, c, tail, applies, batch, decision, coalesce(decision.status, 'pending') AS status
FOREACH (_ IN CASE WHEN applies THEN [1] END |
  SET c.status = status, c.recorded = nullIf(status, 'pending'))
WITH head, c, tail, applies, status, {
  key: c.key, head: head.name, relation: c.relation, tail: tail.name, status: c.status,
  reviewer: decision.reviewer, at: left(toString(decision.at), 19) + 'Z',
  ours: coalesce(decision.batch = batch, false)
} AS standing, decision IS NULL AND c.corrects IS NOT NULL AS needless, decision.audit AS audit

// 3. Add or delete the fact, which is in the graph only while the candidate is accepted.
CALL (head, c, tail, applies, status) {
  MATCH (head)-[fact {key: c.key, mined: true}]->(tail)
  WHERE applies AND status <> 'accepted'
  DELETE fact
}
CALL (head, c, tail, applies, status) {
  UNWIND [x IN [1] WHERE applies AND status = 'accepted'] AS _
  WITH head, c, tail
  WHERE NOT EXISTS {
    MATCH (head)-[fact]-(tail)
    WHERE type(fact) = c.relation AND (startNode(fact) = head OR c.relation IN [
      'LocatedNear', 'Synonym', 'Antonym', 'DistinctFrom', 'SimilarTo', 'EtymologicallyRelatedTo', 'RelatedTo'
    ])
  }
  // Every type is spelled out, since a dynamic type makes edges of the wrong type in early 5.26.
  WITH head, c, tail, c.key AS key
  FOREACH (type IN [c.relation] |
    FOREACH (_ IN CASE type WHEN 'IsA' THEN [1] END | CREATE (head)-[:IsA {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'PartOf' THEN [1] END | CREATE (head)-[:PartOf {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'HasA' THEN [1] END | CREATE (head)-[:HasA {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'UsedFor' THEN [1] END | CREATE (head)-[:UsedFor {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'CapableOf' THEN [1] END | CREATE (head)-[:CapableOf {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'AtLocation' THEN [1] END | CREATE (head)-[:AtLocation {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'Causes' THEN [1] END | CREATE (head)-[:Causes {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'HasSubevent' THEN [1] END | CREATE (head)-[:HasSubevent {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'HasFirstSubevent' THEN [1] END | CREATE (head)-[:HasFirstSubevent {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'HasLastSubevent' THEN [1] END | CREATE (head)-[:HasLastSubevent {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'HasPrerequisite' THEN [1] END | CREATE (head)-[:HasPrerequisite {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'HasProperty' THEN [1] END | CREATE (head)-[:HasProperty {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'MotivatedByGoal' THEN [1] END | CREATE (head)-[:MotivatedByGoal {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'ObstructedBy' THEN [1] END | CREATE (head)-[:ObstructedBy {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'Desires' THEN [1] END | CREATE (head)-[:Desires {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'CreatedBy' THEN [1] END | CREATE (head)-[:CreatedBy {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'SymbolOf' THEN [1] END | CREATE (head)-[:SymbolOf {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'DefinedAs' THEN [1] END | CREATE (head)-[:DefinedAs {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'MannerOf' THEN [1] END | CREATE (head)-[:MannerOf {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'LocatedNear' THEN [1] END | CREATE (head)-[:LocatedNear {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'CausesDesire' THEN [1] END | CREATE (head)-[:CausesDesire {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'MadeOf' THEN [1] END | CREATE (head)-[:MadeOf {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'ReceivesAction' THEN [1] END | CREATE (head)-[:ReceivesAction {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'InstanceOf' THEN [1] END | CREATE (head)-[:InstanceOf {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'Entails' THEN [1] END | CREATE (head)-[:Entails {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'NotDesires' THEN [1] END | CREATE (head)-[:NotDesires {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'NotUsedFor' THEN [1] END | CREATE (head)-[:NotUsedFor {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'NotCapableOf' THEN [1] END | CREATE (head)-[:NotCapableOf {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'NotHasProperty' THEN [1] END | CREATE (head)-[:NotHasProperty {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'FormOf' THEN [1] END | CREATE (head)-[:FormOf {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'Synonym' THEN [1] END | CREATE (head)-[:Synonym {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'Antonym' THEN [1] END | CREATE (head)-[:Antonym {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'DistinctFrom' THEN [1] END | CREATE (head)-[:DistinctFrom {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'SimilarTo' THEN [1] END | CREATE (head)-[:SimilarTo {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'DerivedFrom' THEN [1] END | CREATE (head)-[:DerivedFrom {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'HasContext' THEN [1] END | CREATE (head)-[:HasContext {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'EtymologicallyDerivedFrom' THEN [1] END | CREATE (head)-[:EtymologicallyDerivedFrom {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'EtymologicallyRelatedTo' THEN [1] END | CREATE (head)-[:EtymologicallyRelatedTo {key: key}]->(tail))
    FOREACH (_ IN CASE type WHEN 'RelatedTo' THEN [1] END | CREATE (head)-[:RelatedTo {key: key}]->(tail))
  )
  WITH head, c, tail
  MATCH (head)-[fact {key: c.key}]->(tail)
  WHERE type(fact) = c.relation
  SET fact.mined = true, fact.weight = 1.0, fact.dataset = '/d/kbcomplete', fact.license = 'cc:by-sa/4.0'
}
CALL (head, c, tail, applies, audit) {
  MATCH (head)-[fact {key: c.key, mined: true}]->(tail)
  WHERE applies
  SET fact.audit = audit
}

// 4. Label the concepts without facts as Proposed. Delete a candidate that a correction added once
// all its decisions are undone.
CALL (head, tail, applies) {
  UNWIND [end IN [head, tail] WHERE applies] AS end
  WITH end, COUNT { (end)--() } = COUNT { (end)-[:CANDIDATE]-() } AS bare
  FOREACH (_ IN CASE WHEN bare AND NOT end:Proposed THEN [1] END | SET end:Proposed)
  FOREACH (_ IN CASE WHEN end:Proposed AND NOT bare THEN [1] END | REMOVE end:Proposed)
}
FOREACH (_ IN CASE WHEN applies AND needless THEN [1] END | DELETE c)
RETURN standing.key AS key, standing.head AS head, standing.relation AS relation,
       standing.tail AS tail, standing.status AS status, standing.reviewer AS reviewer,
       standing.at AS at, standing.ours AS ours
