// Record an audit, which replaces the open one with the same filters.
// Parameters: id, filters (as JSON), keys and confidences (of its candidates, best first), sample
CALL () { MATCH (open:KbcAudit {filters: $filters}) WHERE open.id <> $id SET open.closed = true }
MERGE (audit:KbcAudit {id: $id})
ON CREATE SET audit += {
  filters: $filters, keys: $keys, confidences: $confidences, sample: $sample, started: datetime()
}
