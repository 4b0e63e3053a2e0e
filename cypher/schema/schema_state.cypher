// Return the schema's version, and the database's counts, loads and added relations.
CALL () { MATCH (n) RETURN count(n) AS nodes }
CALL () { MATCH (c:Concept) RETURN count(c) AS concepts }
CALL () { MATCH ()-[r]->() RETURN count(r) AS edges }
CALL () { MATCH ()-[r:CANDIDATE]->() RETURN count(r) AS candidates }
CALL () { MATCH ()-[r:CANDIDATE {recorded: 'accepted'}]->() RETURN count(r) AS accepted }
RETURN COLLECT { MATCH (s:KbcSchema) RETURN s.version }[0] AS version,
       coalesce(COLLECT { MATCH (s:KbcSchema) RETURN s.revision }[0], 0) AS revision,
       nodes, concepts, edges - candidates AS facts, candidates, accepted,
       COLLECT { MATCH (l:KbcLoad {finished: true}) RETURN l.digest ORDER BY l.digest } AS loads,
       COLLECT { MATCH (l:KbcLoad {finished: false}) RETURN l.source } AS unfinished,
       COLLECT {
         MATCH (r:KbcRelation) RETURN r {.name, .wording, .symmetric, .typed} ORDER BY r.number
       } AS relations
