// Remember which documents a corpus has. Parameters: id, documents (8 bytes each)
MERGE (corpus:KbcCorpus {id: $id})
ON CREATE SET corpus.documents = $documents
