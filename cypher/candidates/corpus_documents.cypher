// Return the document hashes of some corpora. Parameters: ids
MATCH (corpus:KbcCorpus)
WHERE corpus.id IN $ids
RETURN corpus.id AS id, corpus.documents AS documents
