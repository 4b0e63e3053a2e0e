// Wait for other writers, and make them wait until this transaction ends
MATCH (schema:KbcSchema)
SET schema.version = schema.version
