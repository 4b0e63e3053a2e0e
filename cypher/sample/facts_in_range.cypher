// Return the facts whose head has an id in a range, as facts_of_concept does, but as columns.
// Parameters: first, last
MATCH (head:Concept)-[fact:!CANDIDATE]->(tail:Concept) WHERE $first <= head.id <= $last
RETURN collect(head.uri) AS heads, collect(type(fact)) AS relations, collect(tail.uri) AS tails,
       collect(coalesce(fact.weight, 1.0)) AS weights,
       collect(coalesce(fact.datasets, [coalesce(fact.dataset, '')])) AS datasets,
       collect(coalesce(fact.licenses, [coalesce(fact.license, '')])) AS licenses
