// Count candidates by status, with the acceptance rate: in all, by confidence and by relation.
MATCH ()-[c:CANDIDATE]->()
WHERE c.corrects IS NULL AND c.by_hand IS NULL
WITH c.relation AS relation, c.status AS status, count(*) AS number,
     toInteger(CASE WHEN c.confidence >= 1 THEN 9 ELSE floor(c.confidence * 10) END) AS tenth
UNWIND [
  ['all', 'all', 0],
  ['confidence', toString(tenth / 10.0) + ' to ' + toString((tenth + 1) / 10.0), -tenth],
  ['relation', relation, 0]
] AS group
WITH group, sum(number) AS total,
     sum(CASE status WHEN 'accepted' THEN number ELSE 0 END) AS accepted,
     sum(CASE status WHEN 'rejected' THEN number ELSE 0 END) AS rejected,
     sum(CASE status WHEN 'redundant' THEN number ELSE 0 END) AS redundant
ORDER BY group[0], group[2], total DESC, group[1]
RETURN group[0] AS by, group[1] AS group, total - accepted - rejected - redundant AS pending,
       accepted, rejected, 1.0 * accepted / nullIf(accepted + rejected, 0) AS acceptance, redundant
