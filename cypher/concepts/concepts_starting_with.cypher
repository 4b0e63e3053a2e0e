// Return the concepts that are one of these words, or a phrase that starts with one.
// Parameters: uris; proposed (whether to include the concepts that mining added)
// The range ends at the backtick because that is the character after the underscore.
UNWIND $uris AS uri
MATCH (c:Concept)
WHERE c.uri >= uri AND c.uri < uri + '`' AND ($proposed OR NOT c:Proposed)
RETURN collect(c.name) AS names, collect(c.id) AS ids
