// Return the open audit with these filters, unless facts stand accepted on its word. Parameters: filters
MATCH (audit:KbcAudit {filters: $filters})
WHERE audit.closed IS NULL
  AND NOT EXISTS { MATCH (decision:KbcDecision {audit: audit.id}) WHERE decision.undone IS NULL }
RETURN audit.id AS id, audit.keys AS keys, audit.confidences AS confidences, audit.sample AS sample
