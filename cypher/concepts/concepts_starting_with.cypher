// Concepts that are one of these words, or a phrase that starts with one.
// Parameters: uris; proposed (whether those that mining added count)
// The backtick is the character after the underscore.
UNWIND $uris AS uri
MATCH (c:Concept)
WHERE c.uri >= uri AND c.uri < uri + '`' AND ($proposed OR NOT c:Proposed)
RETURN collect(c.name) AS names, collect(c.id) AS ids
