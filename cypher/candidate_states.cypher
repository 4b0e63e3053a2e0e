// Every candidate's triple and status, as columns
MATCH (head:Concept)-[c:CANDIDATE]->(tail:Concept)
RETURN collect(head.name) AS heads, collect(c.relation) AS relations, collect(tail.name) AS tails,
       collect(coalesce(c.status, 'pending')) AS statuses
