// From schema 1: caption some of the candidates. Repeat until none is left.
MATCH ()-[c:CANDIDATE]->()
WHERE c.caption IS NULL AND c.relation IS NOT NULL AND c.confidence IS NOT NULL
WITH c LIMIT 10000
SET c.caption = toString(round(c.confidence, 2)) + ' ' + c.relation,
    c.status = coalesce(c.status, 'pending')
RETURN count(c) AS captioned
