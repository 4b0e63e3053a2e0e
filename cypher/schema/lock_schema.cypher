// Lock the schema node, which waits for other writers and blocks them until this transaction ends.
MATCH (schema:KbcSchema)
SET schema.version = schema.version
