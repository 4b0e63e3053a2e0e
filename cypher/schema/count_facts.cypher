// Count the edges of each type.
MATCH ()-[edge]->()
RETURN type(edge) AS relation, count(*) AS facts
