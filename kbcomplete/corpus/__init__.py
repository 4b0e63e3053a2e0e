"""Turn a user's files into documents, sentences and words."""
