// A proposed concept loses its mark once it has a fact or an accepted candidate
MATCH (c:Proposed:Concept)
WHERE EXISTS { (c)-[r]-() WHERE type(r) <> 'CANDIDATE' OR r.status = 'accepted' }
REMOVE c:Proposed
