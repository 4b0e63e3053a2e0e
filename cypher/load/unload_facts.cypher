// Take some origins from the facts whose head has an id in a range, and delete the facts that have
// no other. Removed facts are treated alike. Return how many facts had such an origin.
// Parameters: first, last (ids); datasets (a list, or null for all that are not of a table)
MATCH (schema:KbcSchema)
SET schema.revision = coalesce(schema.revision, 0) + 1
WITH count(*) AS _
CALL () {
  MATCH (head:Concept)-[fact:!CANDIDATE]->(:Concept)
  WHERE $first <= head.id <= $last AND fact.mined IS NULL AND fact.weight IS NOT NULL
  RETURN fact, 1 AS is_fact
  UNION ALL
  MATCH (fact:KbcRemovedFact) WHERE $first <= fact.head <= $last
  RETURN fact, 0 AS is_fact
}
WITH fact, is_fact, CASE
  WHEN fact.weights IS NULL THEN [[fact.weight, coalesce(fact.dataset, ''), fact.license]]
  ELSE [at IN range(0, size(fact.weights) - 1) | [fact.weights[at], fact.datasets[at], fact.licenses[at]]]
END AS origins
WITH fact, is_fact, origins, [one IN origins WHERE CASE
  WHEN $datasets IS NULL THEN one[1] STARTS WITH '/d/file/' ELSE NOT one[1] IN $datasets
END] AS kept
WHERE size(kept) < size(origins)
WITH fact, is_fact, kept, CASE WHEN size(kept) > 1 THEN kept END AS several,
     coalesce([one IN kept WHERE one[..2] = [fact.weight, fact.dataset]][0], kept[0]) AS first
FOREACH (_ IN CASE WHEN kept <> [] THEN [1] END | SET fact += {
  weight: first[0], dataset: first[1], license: first[2],
  sources: CASE WHEN $datasets IS NOT NULL THEN fact.sources END,
  weights: [one IN several | one[0]], datasets: [one IN several | one[1]], licenses: [one IN several | one[2]]
})
FOREACH (_ IN CASE WHEN kept = [] THEN [1] END | DELETE fact)
RETURN sum(is_fact) AS facts
