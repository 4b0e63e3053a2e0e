// List a concept's facts, by relation and the heaviest first. Parameters: uri
MATCH (:Concept {uri: $uri})-[fact:!CANDIDATE]-(:Concept)
RETURN startNode(fact).uri AS head, type(fact) AS relation, endNode(fact).uri AS tail, fact.weight AS weight,
       coalesce(fact.datasets, [coalesce(fact.dataset, '')]) AS datasets,
       coalesce(fact.licenses, [coalesce(fact.license, '')]) AS licenses
ORDER BY relation, weight DESC, head, tail
