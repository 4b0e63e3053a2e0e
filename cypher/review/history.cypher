// List decisions, newest first. Parameters, each null for no restriction: keys, limit
MATCH (d:KbcDecision)
WHERE d.revision > 0 AND ($keys IS NULL OR d.key IN $keys)
WITH d ORDER BY d.revision DESC, d.key
LIMIT coalesce($limit, 2147483647)
RETURN d.key AS key, d.head AS head, d.relation AS relation, d.tail AS tail,
       CASE WHEN d.removes THEN 'removed' ELSE d.status END AS status,
       d.reviewer AS reviewer, left(toString(d.at), 19) + 'Z' AS at, d.batch AS batch,
       d.undone_by AS undone_by, left(toString(d.undone_at), 19) + 'Z' AS undone_at, d.note AS note
