// Return the concepts that are one of these words, or a phrase that starts with one.
// Parameters: uris. The concepts that mining added and that have no fact are left out.
// The range ends at the backtick because that is the character after the underscore.
UNWIND $uris AS uri
MATCH (c:Concept)
WHERE c.uri >= uri AND c.uri < uri + '`' AND NOT c:Proposed
RETURN collect(c.name) AS names, collect(c.id) AS ids
