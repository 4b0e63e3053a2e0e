// Say whether the graph holds ConceptNet or ever held it, so that what is mined owes it credit.
// Only a table's digest has a slash.
RETURN EXISTS { MATCH (l:KbcLoad) WHERE NOT l.digest CONTAINS '/' }
    OR EXISTS { MATCH (s:KbcSchema) WHERE s.held_conceptnet } AS credits
