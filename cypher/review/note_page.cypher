// Note that the review page runs at an address, or that it no longer does.
// Parameters: address (null to note nothing), is_running
MATCH (schema:KbcSchema)
WHERE $address IS NOT NULL AND ($is_running OR schema.page = $address)
SET schema.page = CASE WHEN $is_running THEN $address END
