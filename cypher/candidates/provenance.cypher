// Return the run, corpus files, model and last decision of some candidates. Parameters: keys
CALL () { MATCH (run:KbcRun) RETURN collect(run {.id, .files, .model}) AS runs }
UNWIND $keys AS key
MATCH ()-[c:CANDIDATE {key: key}]->()
CALL (key) {
  OPTIONAL MATCH (d:KbcDecision {key: key}) WHERE d.undone IS NULL
  RETURN d ORDER BY d.revision DESC LIMIT 1
}
WITH key, c, d, runs, [c.run] + coalesce(c.later_runs, []) + coalesce(c.evidence_runs, []) AS ids
RETURN key, c.run AS run, d.reviewer AS reviewer, left(toString(d.at), 19) + 'Z' AS decided_at,
       d.note AS note, c.corrects AS corrects, d.audit AS audit,
       reduce(names = [], id IN ids | names + [
         name IN coalesce([run IN runs WHERE run.id = id][0].files, []) WHERE NOT name IN names
       ]) AS corpus,
       [run IN runs WHERE run.id = coalesce(c.scored_by, c.run)][0].model AS model
