// Record which documents a corpus has. Parameters: id, documents (a hash of 8 bytes for each)
MERGE (corpus:KbcCorpus {id: $id})
ON CREATE SET corpus.documents = $documents
